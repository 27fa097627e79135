# Reiner (2015), sections 2.1 and 2.2. The one input is the sum of the bits, as in Table 2.
experiments:
  parity_capacity:
    title: Each architecture at its parity capacity, and one bit past it
    seeds: 20
    scale: &unit_range {inputs: [-1, 1]}
    datasets: [parity_3, parity_4, parity_7, parity_8, parity_15, parity_16, parity_23, parity_24]
    algorithms:
      BP-mlp:
        like: BP
        label: MLP
        only: [parity_3, parity_4]
        params:
          <<: &until_solved {output: tanh, target_rmse: 0.1, max_iter: 200, tol: 1.0e-5}
          architecture: mlp
          n_units: 3
      BP-bridged:
        like: BP
        label: Bridged MLP
        only: [parity_3, parity_4, parity_7, parity_8, parity_23, parity_24]
        params: {<<: *until_solved, architecture: bridged, n_units: 1}
        per_dataset:
          parity_7: &three_hidden {params: {n_units: 3}}
          parity_8: *three_hidden
          parity_23: &two_layers {params: {n_units: [3, 2]}}
          parity_24: *two_layers
      BP-cascade:
        like: BP
        label: Cascade
        only: [parity_7, parity_8, parity_15, parity_16]
        params: {<<: *until_solved, architecture: cascade, n_units: 2}
        per_dataset: {parity_15: *three_hidden, parity_16: *three_hidden}

  parity_trainers:
    title: The trainers of section 2.2, on an MLP with three hidden neurons
    seeds: 20
    scale: *unit_range
    datasets: [parity_3]
    algorithms:
      BP:
        params:
          {n_units: 3, output: tanh, target_rmse: 0.1, max_iter: 1000, tol: 1.0e-9, learning_rate: 0.3}
        grid: {trainer: [backprop, momentum, rprop, quickprop, newton, gauss_newton, lm]}
        store: [n_iter_]
        store_seeds: 20
