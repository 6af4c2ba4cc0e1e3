target_sources(texwarp PRIVATE
  cv_camera.cpp
  cv_frame_queue.cpp
  cv_homography.cpp
  cv_maps.cpp
  cv_polar.cpp
  cv_resize.cpp
  cv_run.cpp
  cv_sampling.cpp
  cv_standing_warp.cpp
  scipy_any_rank.cpp
  scipy_wrap.cpp)
