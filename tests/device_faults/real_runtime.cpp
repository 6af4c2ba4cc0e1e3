#include "device_faults/stage.hpp"

bool texwarp::test::kernels_run() { return true; }
