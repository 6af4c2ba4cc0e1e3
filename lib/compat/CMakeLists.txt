target_sources(texwarp PRIVATE
  opencv/camera.cpp
  opencv/frame_queue.cpp
  opencv/homography.cpp
  opencv/maps.cpp
  opencv/polar.cpp
  opencv/resize.cpp
  opencv/run.cpp
  opencv/settings.cpp
  opencv/standing_warp.cpp
  scipy/any_rank.cpp
  scipy/wrap.cpp)
