// The log-likelihood of a regression, as a function of standardised coefficients and the logs of its scales.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "halfturn/model.hpp"
#include "model/regression/family.hpp"
#include "model/regression/standardization.hpp"
#include "model/regression/tiles.hpp"

namespace halfturn::regression {

/// A position holds the intercept, if there is one, the slopes of the standardised columns, and the logs of
/// the family's scales. Standardising is a change of coefficients, so the stored matrix keeps its zeros.
///
/// In a team it holds one member's rows. Its evaluators and matrices give the sums over all members, which
/// must therefore make, and call, the same ones in the same order.
class Likelihood {
 public:
  /// Tiles that stay in the first-level cache between the two products of a pass.
  struct Block {
    std::size_t first_row = 0;
    std::span<const Tile> tiles;
  };
  /// Blocks that one task sums. Parts depend on the data alone, and are added up in order.
  using Part = std::span<const Block>;
  /// Blocks that stand for all rows, once their sum is multiplied by `weight`. Its parts refer to its blocks,
  /// so it is never copied.
  struct Selection {
    std::vector<Block> blocks;
    std::vector<Part> parts;
    double weight = 1;
  };

  /// What costs are reckoned from. In a team, they are the members' means, so that all decide alike.
  struct Load {
    double rows = 0;
    double padded_rows = 0;
    double pieces = 0;
    double single_bytes = 0;
    double double_bytes = 0;
    double gram_cost = 0;  ///< In nanoseconds.
  };

  /// Takes the columns out of the design.
  Likelihood(Design& design, std::span<const Scaling> scaling, Observations observations, FamilyChoice choice,
             Executor& executor);
  /// Some rows of a likelihood with no scales.
  Likelihood(const Likelihood& whole, std::span<const std::uint32_t> rows);

  std::size_t coefficients() const { return (intercept_ ? 1 : 0) + slopes_.size(); }
  std::size_t dimension() const { return coefficients() + family_->traits().scales; }
  Team& team() const { return team_; }
  const Load& load() const { return load_; }
  /// Those that the members store between them.
  double team_rows() const { return load_.rows * static_cast<double>(team_.size()); }
  FamilyChoice choice() const { return choice_; }
  const Family& family() const { return *family_; }
  const TiledMatrix& matrix() const { return matrix_; }
  std::span<const Block> blocks() const { return all_.blocks; }
  std::span<const Part> parts() const { return all_.parts; }
  const Selection& all() const { return all_; }
  /// Every `stride`th block. Unless `stride` is 1, the family must have no scales.
  Selection every(std::size_t stride) const;

  /// The evaluator refers to this object.
  std::unique_ptr<Evaluator> make_evaluator(Executor& executor) const {
    return make_evaluator(all_, executor);
  }
  std::unique_ptr<Evaluator> make_evaluator(const Selection& selection, Executor& executor) const;

  /// Minus the Hessian in the coefficients.
  std::vector<double> information(std::span<const double> position, Executor& executor) const {
    return information(position, all_, executor);
  }
  std::vector<double> information(std::span<const double> position, const Selection& selection,
                                  Executor& executor) const;
  /// X' diag(weights) X of the standardised columns.
  std::vector<double> gram(Executor& executor) const;

  /// Costs from counts; `position` is where they are to hold.
  Traits traits(std::span<const double> position) const;
  double gram_cost() const { return load_.gram_cost; }

  /// The coefficients of the stored columns.
  void to_stored(std::span<const double> position, std::span<double> stored) const;
  /// The transpose of the linear part of to_stored().
  void from_stored(std::span<const double> stored, std::span<double> gradient) const;
  Scales scales(std::span<const double> position) const;
  /// Whether a gradient in single precision is close enough to steer by.
  bool single_suffices(std::span<const double> stored, const Scales& scales) const;

  template <class Real>
  RowBlock<Real> rows_of(const Block& block, Real* predictors) const {
    const auto& data = std::get<RowData<Real>>(data_);
    return {block.tiles.size() * tile_rows, data.response.data() + block.first_row,
            data.weights.data() + block.first_row, predictors};
  }

 private:
  /// A standardised column is lift + gain * its stored column.
  struct Standardised {
    double lift = 0;
    double gain = 1;
  };

  template <class Real>
  struct RowData {
    AlignedVector<Real> response;
    AlignedVector<Real> weights;
  };

  void take_rows(std::vector<double> response, const std::vector<double>& weights);
  Load measure_load() const;
  std::vector<Block> split_into_blocks() const;
  Selection select(std::vector<Block> blocks) const;
  /// Uses the family's curvatures at the position, or the rows' weights if there is none.
  std::vector<double> weighted_gram(const double* position, const Selection& selection,
                                    Executor& executor) const;
  std::vector<double> standardise_gram(std::vector<double>& stored) const;

  Team& team_;
  bool intercept_;
  FamilyChoice choice_;
  std::shared_ptr<Family> family_;
  TiledMatrix matrix_;
  std::vector<Standardised> slopes_;
  std::tuple<RowData<float>, RowData<double>> data_;
  Selection all_;
  Load load_;
};

}  // namespace halfturn::regression
