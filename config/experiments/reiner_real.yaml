# Reiner (2015) on measured data. These targets are noisy, so the Levenberg-Marquardt learners get
# 30 iterations (a unit, in ErrCor): the only cap that the dissertation shows, in its ISO listing.
# ErrCor-listed trains as the dissertation's listing does, and ErrCor is our default.
experiments:
  reiner_real:
    title: Eight regression sets (sections 3.3.2 and 4.3.2)
    seeds: 20
    scale: {inputs: [-1, 1], target: [0, 1], fit_on: all}
    datasets: &splits
      abalone: {train: 2000}
      auto_mpg: {train: 320}
      auto_price: {train: 80}
      boston_housing: {train: 250}
      california_housing: {train: 8000}
      delta_ailerons: {train: 3000}
      delta_elevators: {train: 4000}
      machine_cpu: {train: 100}
    algorithms:
      I-ELM: &to_200 {neurons: [1, 2, 5, 10, 20, 50, 100, 200]}
      CI-ELM: *to_200
      EI-ELM: *to_200
      SVR: &svr
        params: {epsilon: 0.1}
        per_dataset:
          abalone: {params: {C: 16, gamma: 0.015625}}
          auto_mpg: {params: {C: 1, gamma: 1}}
          auto_price: {params: {C: 256, gamma: 0.03125}}
          boston_housing: {params: {C: 16, gamma: 0.125}}
          california_housing: {params: {C: 8, gamma: 2}}
          delta_ailerons: {params: {C: 8, gamma: 0.125}}
          delta_elevators: {params: {C: 1, gamma: 0.25}}
          machine_cpu: {params: {C: 64, gamma: 0.0625}}
      # The curve, and each data set's size in Table 13.
      NME-ELM:
        neurons: [1, 2, 5, 10, 20, 50, 100, 200]
        per_dataset:
          auto_mpg: {neurons: [1, 2, 5, 10, 20, 50, 73, 100, 200]}
          auto_price: {neurons: [1, 2, 5, 10, 20, 50, 82, 100, 200]}
          boston_housing: {neurons: [1, 2, 5, 10, 20, 50, 94, 200]}
          california_housing: {neurons: [1, 2, 5, 10, 20, 50, 100, 195]}
          delta_ailerons: {neurons: [1, 2, 5, 10, 20, 50, 100, 182]}
          delta_elevators: {neurons: [1, 2, 5, 10, 20, 50, 100, 140, 200]}
          machine_cpu: {neurons: [1, 2, 5, 10, 20, 28, 50, 100, 200]}
      # Table 13's sizes, and the whole curve for Figures 4.3-11 and 4.3-12.
      ErrCor-listed:
        <<: &listed
          like: ErrCor
          label: ErrCor, as listed
          params: {carry_damping: true, restart_stalled: false, tol: 0, max_iter: 30}
        neurons: {from: 1, to: 10}
        per_dataset:
          auto_price: {neurons: [2]}
          boston_housing: {neurons: [4]}
          california_housing: {neurons: [10]}
          delta_ailerons: {neurons: [3]}
          delta_elevators: {neurons: [3]}
          machine_cpu: {neurons: [1]}
      ErrCor:
        label: &default ErrCor, our default with restarts
        params: {max_iter: 30}
        neurons: {from: 1, to: 10}
        per_dataset:
          delta_ailerons: {neurons: {from: 1, to: 5}}
          delta_elevators: {neurons: {from: 1, to: 5}}
      # Tables 10 and 11 only. ISO's sizes are Table 11's times over 1.195 us.
      ISO:
        only: &detailed [abalone, auto_mpg]
        params: {max_iter: 30}
        per_dataset: {abalone: {neurons: [4]}, auto_mpg: {neurons: [2]}}
      # The GAP family takes the density of the inputs from the whole training set.
      GAP: {only: *detailed, params: {kappa: 0.1, warmup: 2000}}
      GAP-wide:
        like: GAP
        label: GAP, kappa 0.87 (calibrated)
        only: *detailed
        params: {kappa: 0.87, warmup: 2000}
      GGAP:
        only: *detailed
        params: {warmup: 2000}
        per_dataset: {abalone: {params: {e_min: 8.0e-5}}, auto_mpg: {params: {e_min: 7.0e-5}}}
      GGAP-GMM:
        only: *detailed
        params: {warmup: 2000}
        per_dataset: {abalone: {params: {e_min: 0.08}}, auto_mpg: {params: {e_min: 0.11}}}
      MRAN: {only: *detailed, params: {e_min: 1.0e-4, window: 50}}
      RANEKF: {only: *detailed}
      RAN: {only: *detailed}
      DRNN:
        only: *detailed
        per_dataset: {abalone: {params: {decay: 2000}}, auto_mpg: {params: {decay: 40}}}

  reiner_real_inside:
    title: Table 12 with the scaling and the sizes taken from the training rows alone
    seeds: 20
    # `scale` only sets the units of error to Table 12's. Each learner sees what `rescale` gives it.
    scale: {target: [0, 1], fit_on: all}
    datasets: *splits
    algorithms:
      EI-ELM: &choose_to_200
        rescale: &from_training_rows {inputs: [-1, 1], target: [0, 1]}
        choose_size: [10, 20, 50, 100, 200]
        folds: 1
      SVR: {<<: *svr, rescale: *from_training_rows}
      NME-ELM: *choose_to_200
      ErrCor-listed:
        <<: *listed
        rescale: *from_training_rows
        choose_size: &to_10 [1, 2, 3, 4, 6, 8, 10]
        folds: 1
      ErrCor:
        label: *default
        params: {max_iter: 30}
        rescale: *from_training_rows
        choose_size: *to_10
        folds: 1

  # Table 3 names no splits, sizes or SVR parameters. Its errors are those of targets in [0, 1].
  reiner_elm:
    title: BP, SVR and ELM (section 2.4)
    seeds: 20
    scale: {inputs: [0, 1], target: [0, 1], fit_on: all}
    datasets:
      abalone: {train: 2000}
      auto_price: {train: 80}
      california_housing: {train: 8000}
      delta_ailerons: {train: 3000}
      delta_elevators: {train: 4000}
      machine_cpu: {train: 100}
    algorithms:
      BP: {params: {max_iter: 30}, choose_size: [2, 5, 10], folds: 1}
      SVR: *svr
      ELM: {choose_size: [5, 10, 15, 25, 50, 100]}
