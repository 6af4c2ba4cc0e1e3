# Samples a volume at points in millimetres, through the C interface.
# Run it as `julia points.jl [PATH OF libtexwarp.so]`.

const library = get(ARGS, 1, "libtexwarp")

# The structs of texwarp.h. Julia's first axis is the fastest, so it is x.
const FLOAT32, FLOAT64 = Int32(10), Int32(11)

Base.@kwdef struct Image
    struct_size::Csize_t = sizeof(Image)
    data::Ptr{Cvoid}
    type::Int32
    rank::Int32
    size::NTuple{3,Int64}
    channels::Int64 = 0
    items::Int64 = 0
    strides::NTuple{3,Int64} = (0, 0, 0)
    channel_stride::Int64 = 0
    item_stride::Int64 = 0
    spacing::NTuple{3,Float64} = (0, 0, 0)
    origin::NTuple{3,Float64} = (0, 0, 0)
    direction::NTuple{9,Float64} = ntuple(_ -> 0, 9)
end

struct Points
    struct_size::Csize_t
    data::Ptr{Cvoid}
    type::Int32
    rank::Int32
    count::Int64
end

Base.@kwdef struct Options
    struct_size::Csize_t = sizeof(Options)
    kernel::NTuple{3,Ptr{UInt8}}
    boundary::NTuple{3,Ptr{UInt8}}
    # The other members, which stay at their defaults.
    rest::NTuple{12,UInt64} = ntuple(_ -> 0, 12)
end

function check(status)
    status == 0 || error(unsafe_string(ccall((:texwarp_last_error, library), Cstring, ())))
end

"The values of `volume` at the columns of `places`. Past its edges the volume is mirrored."
function sample(volume::Array{Float32,3}, places::Matrix{Float64}; spacing, origin, kernel)
    count, boundary = size(places, 2), "mirror"
    found = Vector{Float32}(undef, count)
    GC.@preserve volume places found kernel boundary begin
        image = Image(; data = pointer(volume), type = FLOAT32, rank = 3, size = size(volume),
                      spacing, origin)
        values = Image(data = pointer(found), type = FLOAT32, rank = 1, size = (count, 0, 0))
        points = Points(sizeof(Points), pointer(places), FLOAT64, size(places, 1), count)
        options = Options(kernel = (pointer(kernel), C_NULL, C_NULL),
                          boundary = (pointer(boundary), C_NULL, C_NULL))
        handle = Ref{Ptr{Cvoid}}()
        check(ccall((:texwarp_interpolant_create, library), Cint,
                    (Ref{Ptr{Cvoid}}, Ref{Image}, Ref{Options}), handle, image, options))
        try
            check(ccall((:texwarp_interpolant_sample, library), Cint,
                        (Ptr{Cvoid}, Ref{Points}, Ref{Image}, Ptr{Cvoid}, Ptr{Cvoid}),
                        handle[], points, values, C_NULL, C_NULL))
        finally
            ccall((:texwarp_interpolant_destroy, library), Cvoid, (Ptr{Cvoid},), handle[])
        end
    end
    return found
end

const side, spacing, origin = 32, (0.5, 0.75, 2.0), (-8.0, 4.0, 10.0)
# It is symmetric about the first and the last sample of each axis, as a mirrored image is.
waves(point) = prod(cospi.(2 .* (point .- origin) ./ spacing ./ (side - 1)))

volume = Float32[waves(origin .+ spacing .* (x, y, z))
                 for x in 0:side-1, y in 0:side-1, z in 0:side-1]
# The last one lies outside the volume.
places = [[-0.3, 15.1, 41.7] [5.2, 6.6, 13.9] [-9.4, 29.0, 4.5]]
for kernel in ("lanczos3", "bspline2")
    found, truth = sample(volume, places; spacing, origin, kernel), waves.(eachcol(places))
    println(kernel, ": ", found, ", where the true values are ", Float32.(truth))
    maximum(abs.(found .- truth)) < 0.01 || exit(1)
end
