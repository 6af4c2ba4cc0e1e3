#pragma once

#if defined(__GNUC__)
#define TEXWARP_API __attribute__((visibility("default")))
#else
#define TEXWARP_API
#endif
