"""PyTorch and CuPy behind one interface, for the tests of graphs and of scratch memory."""

import contextlib

from backends import need_gpu


class PyTorch:
    def __init__(self):
        self.torch = need_gpu("torch")

    def running(self):
        return contextlib.nullcontext()

    def put(self, array):
        return self.torch.from_numpy(array.copy()).cuda()

    def get(self, array):
        return array.cpu().numpy()

    def capture(self, call):
        """What the call returned, and a function that replays it."""
        graph = self.torch.cuda.CUDAGraph()
        with self.torch.cuda.graph(graph):
            result = call()
        return result, graph.replay

    def borrowed(self, call, room=None):
        """The most bytes that the call held of the library's, given so many. It must return all."""
        cuda = self.torch.cuda
        cuda.synchronize()
        cuda.empty_cache()
        cuda.reset_peak_memory_stats()
        before = cuda.memory_allocated()
        try:
            if room is not None:
                total = cuda.mem_get_info()[1]
                cuda.set_per_process_memory_fraction((cuda.memory_reserved() + room) / total)
            call()
        finally:
            cuda.set_per_process_memory_fraction(1.0)
        assert cuda.memory_allocated() <= before
        return cuda.max_memory_allocated() - before


class CuPy:
    def __init__(self):
        self.cupy = need_gpu("cupy")
        # The default stream cannot be captured.
        self.stream = self.cupy.cuda.Stream(non_blocking=True)

    def running(self):
        return self.stream

    def put(self, array):
        return self.cupy.asarray(array)

    def get(self, array):
        return array.get()

    def capture(self, call):
        self.stream.begin_capture()
        try:
            result = call()
        finally:
            graph = self.stream.end_capture()
        return result, lambda: graph.launch(self.stream)

    def borrowed(self, call, room=None):
        pool, peaks = self.cupy.cuda.MemoryPool(), [0]
        if room is not None:
            pool.set_limit(size=room)

        def allocate(size):
            block = pool.malloc(size)
            peaks.append(pool.used_bytes())
            return block

        with self.cupy.cuda.using_allocator(allocate):
            call()
        self.stream.synchronize()
        assert pool.used_bytes() == 0
        return max(peaks)
