# A program of its own, since it replaces operator new.
texwarp_add_test(host_faults_test allocator.cpp calls.cpp memory_test.cpp)
