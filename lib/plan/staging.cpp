#include "plan/staging.hpp"

namespace texwarp::detail {
namespace {

/// Whether the elements are contiguous, at ascending addresses from `data`.
bool is_dense(const Array& array) {
  const Runs runs = runs_of(array);
  return runs.stride[0] == 1 && runs.size[0] == array.elements();
}

Array as_one_run(const Array& array, Index elements) {
  return {array.data, array.type, {{elements, 1, 1}}, {{1, 0, 0}}, 1, 0, array.residence};
}

}  // namespace

Array Staging::place(const Array& array, std::vector<Transfer>& transfers) {
  Scratch& scratch = *queue_.scratch;
  // The items of a batch usually follow each other in memory, and then go in one transfer.
  if (!transfers.empty() && is_dense(array)) {
    auto& [host, packed] = transfers.back();
    if (host.type == array.type && address_of(host, host.elements()) == array.data &&
        address_of(packed, host.elements()) == scratch.extend(0) && is_dense(host)) {
      Array next = packed_like(array);
      next.data = scratch.extend(bytes_of(array));
      next.residence = packed.residence;
      host = as_one_run(host, host.elements() + array.elements());
      packed = as_one_run(packed, host.elements());
      return next;
    }
  }
  return transfers.emplace_back(array, scratch.take(packed_like(array))).packed;
}

Array Staging::input(const Array& array) {
  if (!queue_.backend.stages(array)) {
    return array;
  }
  if (const auto found = seen_.find(array.data);
      found != seen_.end() && same_layout(found->second.host, array)) {
    return found->second.packed;
  }
  // An axis with a stride of 0 is broadcast. It is copied once, and keeps that stride on the
  // device.
  Array distinct = array;
  for (int a = 0; a < max_rank; ++a) {
    distinct.size[a] = array.stride[a] == 0 ? 1 : array.size[a];
  }
  distinct.channels = array.channel_stride == 0 ? 1 : array.channels;
  Array packed = place(distinct, inputs_);
  for (int a = 0; a < max_rank; ++a) {
    packed.stride[a] = distinct.size[a] < array.size[a] ? 0 : packed.stride[a];
  }
  packed.channel_stride = distinct.channels < array.channels ? 0 : packed.channel_stride;
  packed.size = array.size;
  packed.channels = array.channels;
  seen_[array.data] = {array, packed};
  return packed;
}

Array Staging::output(const Array& array, Earlier values) {
  outputs_are_read_ = values == Earlier::count;
  return queue_.backend.stages(array) ? place(array, outputs_) : array;
}

const Request& Staging::stage(const Request& request) {
  bool any = false;
  for_each_array(request, [&](const Array& array, Access /*access*/) {
    any = any || queue_.backend.stages(array);
  });
  if (!any) {
    return request;  // NOLINT(bugprone-return-const-ref-from-parameter): the header says so
  }
  staged_ = std::make_unique<Request>(request);
  const Earlier values = request.spec.domain.outside == Outside::keep || request.adds_to_image
                             ? Earlier::count
                             : Earlier::are_lost;
  bool writes_in_place = false;
  for_each_array(*staged_, [&](Array& array, Access access) {
    writes_in_place = writes_in_place || (access == Access::write && !queue_.backend.stages(array));
    array = access == Access::read ? input(array) : output(array, values);
  });
  overwrites_image_ = request.overwrites_image;
  staged_->overwrites_image = request.overwrites_image && writes_in_place;
  return *staged_;
}

void Staging::around(FunctionRef<void(const Queue&)> work) const {
  if (queue_.is_rehearsal() || (inputs_.empty() && outputs_.empty())) {
    work(queue_);
    return;
  }
  // Transfers take nearly all the time of a staged job, so they get 90% of the progress range.
  const auto for_each = [&](const std::vector<Transfer>& transfers, double begin, double end,
                            const auto& copy) {
    for (Index i = 0; i < std::ssize(transfers); ++i) {
      copy(transfers[i],
           queue_.with(queue_.threads.during(begin, end).for_part(i, std::ssize(transfers))));
    }
  };
  const auto fetch = [](const Transfer& transfer, const Queue& queue) {
    queue.backend.fetch(transfer.host, transfer.packed, queue);
  };
  for_each(inputs_, 0, 0.45, fetch);
  if (outputs_are_read_) {
    for_each(outputs_, 0.45, 0.45, fetch);
  }
  work(queue_.with(queue_.threads.during(0.45, 0.55)));
  queue_.threads.report(0.55);
  for_each(outputs_, 0.55, 1, [&](const Transfer& transfer, const Queue& queue) {
    // If the output overwrites the image, this copy cannot be cancelled: that would leave neither
    // the image nor the result.
    queue.backend.deliver(transfer.packed, transfer.host,
                          overwrites_image_ ? queue.with(queue.threads.count) : queue);
  });
}

}  // namespace texwarp::detail
