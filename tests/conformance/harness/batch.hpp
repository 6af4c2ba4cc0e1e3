// Makes a batch of single jobs, and compares its result with theirs.
#pragma once

#include "conformance/harness/fixtures.hpp"

namespace texwarp::test {

/// The jobs differ only in their data and numbers. An image or a step that all of them share is
/// given once. The orders in memory are drawn, unless `order` names one for all.
Job batch_of(Cases& cases, const std::vector<Job>& items, std::optional<ItemOrder> order = {});

/// The routes that take grids.
class Batches : public Conformance {
 protected:
  /// One call on a grid, and then others with an image and numbers of their own.
  std::vector<Job> draw_items(Recipe recipe = {});
  std::vector<Job> items_like(const Job& first);
  Job draw_grid(Recipe recipe = {});

  /// Runs `batch`, and compares each of its items with the reference and with a single call. Gives
  /// its path.
  std::string check_items(const Job& batch, const std::vector<Job>& items);
  /// Also expects the route's path, and on a GPU one launch.
  void check_batch(const std::vector<Job>& items, std::optional<ItemOrder> order = {});
};

/// The same routes, for the tests of `Plan`.
class Plans : public Batches {};
/// Each back end, with nothing forced.
class BatchesOnEveryDevice : public Batches {};

}  // namespace texwarp::test
