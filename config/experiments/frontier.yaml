# CompactRBF against today's peers. Within a data set, every method gets the same splits; the large
# sets have fewer, because one SVR search on them takes up to minutes.
experiments:
  frontier:
    title: Ten regression sets, against today's peers
    seeds: 20
    scale: {inputs: [-1, 1], target: [0, 1], fit_on: all}
    datasets:
      abalone: {train: 2000, seeds: 3}
      auto_mpg: {train: 320, seeds: 10}
      auto_price: {train: 80, seeds: 10}
      boston_housing: {train: 250, seeds: 10}
      california_housing: {train: 8000, seeds: 3}
      delta_ailerons: {train: 3000, seeds: 3}
      delta_elevators: {train: 4000, seeds: 3}
      machine_cpu: {train: 100, seeds: 10}
      computer_activity: {train: 4000, seeds: 3}
      bank: {train: 4500, seeds: 3}
    algorithms:
      CompactRBF: {}
      # Some ranges are wider than the catalogue's, whose ends the peers' own searches kept choosing.
      # The table frontier_chosen counts the trials that take an end of a range.
      ErrCor-tuned:
        per_dataset:
          # Three small sets use only a few units, and searching to 30 would take ten times as long.
          auto_mpg: &few_units {choose_size: [1, 2, 3, 4, 6, 8, 10, 12]}
          auto_price: *few_units
          machine_cpu: *few_units
          california_housing: {choose_size: [10, 20, 25, 30, 40, 50, 60]}
      SVR-tuned:
        tune:
          epsilon: [0.03, 0.1, 0.3]
          C: [1, 8, 64, 512]
          gamma: &gammas
            [{per_input: 0.015625}, {per_input: 0.0625}, {per_input: 0.25}, {per_input: 1}, {per_input: 4}]
        # On thousands of rows, one held-out quarter is enough to choose by. The smallest epsilon
        # and the largest C are left out there: they are the slowest by far.
        per_dataset:
          abalone: &many_rows
            folds: 1
            tune: {epsilon: [0.1, 0.3], C: [1, 8, 64], gamma: *gammas}
          california_housing: *many_rows
          delta_ailerons: *many_rows
          delta_elevators: *many_rows
          computer_activity: *many_rows
          bank: *many_rows
      GP: {only: [auto_mpg, auto_price, boston_housing, machine_cpu]}
      MLP: {}
      Nystroem:
        tune: {features__gamma: *gammas, ridge__alpha: [3.0e-5, 0.001, 0.03, 1, 30]}
      Boosting: {}
      Boosting-tuned:
        tune: {max_leaf_nodes: [2, 4, 12, 31, 80], min_samples_leaf: [2, 5, 20]}
      CatBoost: {}
      erbf: {}

  # The first splits of `frontier`, whose cube has CompactRBF without a budget.
  frontier_budgets:
    title: The same sets, within budgets of parameters
    seeds: 2
    scale: {inputs: [-1, 1], target: [0, 1], fit_on: all}
    datasets:
      abalone: {train: 2000, seeds: 1}
      auto_mpg: {train: 320}
      auto_price: {train: 80}
      boston_housing: {train: 250}
      california_housing: {train: 8000, seeds: 1}
      delta_ailerons: {train: 3000, seeds: 1}
      delta_elevators: {train: 4000, seeds: 1}
      machine_cpu: {train: 100}
      computer_activity: {train: 4000, seeds: 1}
      bank: {train: 4500, seeds: 1}
    algorithms:
      CompactRBF: &budgets {grid: {max_parameters: [30, 100, 300]}}
      MLP-small: *budgets
      Boosting-small: *budgets

  frontier_table_12:
    title: CompactRBF on the 20 splits of Reiner's Table 12
    seeds: 20
    scale: {inputs: [-1, 1], target: [0, 1], fit_on: all}
    datasets:
      abalone: {train: 2000}
      auto_mpg: {train: 320}
      auto_price: {train: 80}
      boston_housing: {train: 250}
      california_housing: {train: 8000}
      delta_ailerons: {train: 3000}
      delta_elevators: {train: 4000}
      machine_cpu: {train: 100}
    algorithms: [CompactRBF]
