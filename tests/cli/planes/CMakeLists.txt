# Tests of reslice and sample.
