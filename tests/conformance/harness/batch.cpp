#include "conformance/harness/batch.hpp"

#include <algorithm>
#include <variant>

#include "conformance/harness/steps.hpp"

namespace texwarp::test {
namespace {

Array stacked(const std::vector<Array>& arrays, ItemOrder order) {
  const auto is_first = [&](const Array& array) { return array.view.data == arrays[0].view.data; };
  if (std::ranges::all_of(arrays, is_first)) {
    return arrays[0];
  }
  const Array batch = arrays[0].batch_like(std::ssize(arrays), order);
  for (Index i = 0; i < std::ssize(arrays); ++i) {
    batch.item(i).copy_from(arrays[i]);
  }
  return batch;
}

bool same_numbers(const Affine& a, const Affine& b) { return a.matrix() == b.matrix(); }
/// No two that are drawn share an entry.
bool same_numbers(const Projective& a, const Projective& b) {
  return a.matrix(0, 0) == b.matrix(0, 0);
}

template <class Matrices>
Transform matrices_at(const std::vector<Job>& items, std::size_t step) {
  PerItem<Matrices> all;
  for (const Job& item : items) {
    all.each.push_back(std::get<Matrices>(detail::steps_of(item.transform).at(step)));
  }
  const auto is_first = [&](const Matrices& one) { return same_numbers(one, all.each[0]); };
  return std::ranges::all_of(all.each, is_first) ? Transform(all.each[0]) : Transform(all);
}

std::vector<Array> fields_at(const std::vector<Job>& items, std::size_t step) {
  std::vector<Array> fields;
  for (const Job& item : items) {
    detail::Step own = detail::steps_of(item.transform).at(step);
    fields.push_back(item.owner_of(*field_of(own)));
  }
  return fields;
}

}  // namespace

Job batch_of(Cases& cases, const std::vector<Job>& items, std::optional<ItemOrder> order) {
  const auto any_order = [&] { return order.value_or(cases.any_of(all_item_orders)); };
  Job batch = items.at(0);
  batch.items = std::ssize(items);
  batch.item_order = any_order();
  std::vector<Array> images(items.size());
  std::ranges::transform(items, images.begin(), &Job::image);
  batch.image = stacked(images, any_order());
  batch.transform = {};
  batch.fields.clear();
  std::vector<detail::Step> steps = detail::steps_of(items[0].transform);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (ImageView* field = field_of(steps[i])) {
      *field = batch.fields.emplace_back(stacked(fields_at(items, i), any_order())).view;
      batch.transform.append(steps[i]);
    } else if (std::holds_alternative<Affine>(steps[i])) {
      batch.transform.append(matrices_at<Affine>(items, i));
    } else {
      batch.transform.append(matrices_at<Projective>(items, i));
    }
  }
  return batch;
}

Job Batches::draw_grid(Recipe recipe) {
  const bool oblique = route().takes(Pattern::oblique) && cases.one_in(2);
  recipe.pattern = recipe.pattern.value_or(oblique ? Pattern::oblique : Pattern::aligned);
  Job job = draw(recipe);
  job.entry = Entry::one_call;
  return job;
}

std::vector<Job> Batches::items_like(const Job& first) {
  std::vector<Job> items{first};
  for (Index more = cases.integer(1, 3); more > 0; --more) {
    items.push_back(with_new_numbers(cases, with_new_image(cases, first)));
  }
  return items;
}

std::vector<Job> Batches::draw_items(Recipe recipe) { return items_like(draw_grid(recipe)); }

std::string Batches::check_items(const Job& batch, const std::vector<Job>& items) {
  if (HasFailure()) {
    return {};
  }
  const Result all = run(batch);
  EXPECT_EQ(all.values.damaged_guards(), 0) << all.path << '\n' << describe(batch);
  for (Index i = 0; i < batch.items && !HasFailure(); ++i) {
    const Job& item = items.at(i);
    const Result alone = run(item);
    const Result part{.values = alone.values.clone()};
    part.values.copy_from(all.values.item(i));
    const auto context = [&] {
      return "item " + std::to_string(i) + " by " + all.path + "; alone by " + alone.path + '\n' +
             describe(batch) + "\n  the item:\n" + describe(item);
    };
    EXPECT_EQ(judge(item, part).faults, "") << context();
    // The planner may give a batch another path, which rounds in its own way.
    if (!part.values.has_the_bits_of(alone.values)) {
      EXPECT_EQ(judge(item, alone).faults, "") << context();
      EXPECT_FALSE(mentions(all.path, "general") && mentions(alone.path, "general")) << context();
    }
  }
  return all.path;
}

void Batches::check_batch(const std::vector<Job>& items, std::optional<ItemOrder> order) {
  const Job batch = batch_of(cases, items, order);
  const std::string ran = check_items(batch, items);
  if (HasFailure()) {
    return;
  }
  const std::string count = std::to_string(items.size()) + " items";
  EXPECT_TRUE(route().is_gpu() ? ran.ends_with(count + " in one launch") : mentions(ran, count))
      << ran << '\n'
      << describe(batch);
  for (const std::string& word : route().path_words(items[0])) {
    const auto asks = [&](const Job& item) {
      return std::ranges::count(route().path_words(item), word) > 0;
    };
    EXPECT_TRUE(mentions(ran, word) || !std::ranges::all_of(items, asks))
        << "the path lacks " << word << ": " << ran << '\n'
        << describe(batch);
  }
}

}  // namespace texwarp::test
