# Reiner (2015) on generated problems. A calibrated entry replaces a printed parameter that cannot
# have given the printed result; docs/reproduction.md says why.
# ErrCor-listed trains as the dissertation's listing does, and gets the verdicts. The dissertation
# gives no cap on iterations: we allow 100 a unit where there is no noise to overfit, and else 30.
# ErrCor is our default, with restarts and 30 iterations a unit.
experiments:
  sine:
    title: One period of a sine (sections 3.2 and 4.2)
    seeds: 1
    datasets: [sine]
    algorithms:
      NME-ELM: {neurons: {from: 1, to: 10}, store: [network_]}
      ErrCor-listed: &listed
        like: ErrCor
        label: ErrCor, as listed
        params: {carry_damping: true, restart_stalled: false, tol: 0, max_iter: 100}
        neurons: {from: 1, to: 5}
        store: [network_]
      ErrCor:
        label: &default ErrCor, our default with restarts
        neurons: {from: 1, to: 5}
        store: [network_]

  peaks_noisy:
    title: Peaks with noise (section 3.3.1)
    seeds: 20
    datasets: [peaks_noisy]
    algorithms:
      NME-ELM: {neurons: &to_100 [1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 50, 60, 80, 100]}
      ELM: &fixed_impact {neurons: *to_100, params: {node: rbf, impact: [2.7583, 2.7583]}}
      I-ELM: *fixed_impact
      CI-ELM: *fixed_impact
      EI-ELM: *fixed_impact
      # A kernel radius of 0.5 is gamma = 1 / (2 * 0.5^2).
      SVR: {params: {gamma: 2}, grid: {C: [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024]}}

  peaks:
    title: Peaks without noise (section 4.3.1.2)
    seeds: 20
    datasets: [peaks]
    algorithms:
      ErrCor-listed: &listed_to_20 {<<: *listed, neurons: {from: 1, to: 20}}
      ErrCor: {label: *default, neurons: {from: 1, to: 20}, store: [network_]}
      ELM: {neurons: [1000], params: {node: rbf}, store: [network_]}
      I-ELM: &thousand {neurons: [1000], store: [network_]}
      CI-ELM: *thousand
      EI-ELM: *thousand
      I-ELM-narrow: &narrow_thousand
        <<: *thousand
        like: I-ELM
        label: I-ELM, impact to 50 (calibrated)
        params: &narrow {impact: [0, 50]}
      CI-ELM-narrow: {<<: *narrow_thousand, like: CI-ELM, label: "CI-ELM, impact to 50 (calibrated)"}
      EI-ELM-narrow: {<<: *narrow_thousand, like: EI-ELM, label: "EI-ELM, impact to 50 (calibrated)"}
      SVR:
        params: {C: 10, epsilon: 0.001, gamma: 0.3}
        store: &svr_model [support_vectors_, dual_coef_, intercept_]
      SVR-width: # gamma = 1 / (2 G^2)
        like: SVR
        label: SVR, G as a width, epsilon 0.05 (calibrated)
        params: {C: 10, epsilon: 0.05, gamma: 5.555556}
        store: *svr_model

  iso_starts:
    title: ISO from random starts, against ErrCor (section 4.1.1)
    seeds: 20
    datasets: [peaks]
    algorithms:
      ISO: &five_units {neurons: [5], store: [rmse_history_], store_seeds: 20}
      ErrCor-listed: {<<: [*five_units, *listed]}
      ErrCor: {<<: *five_units, label: *default, store: [rmse_history_, n_restarts_]}

  rapid:
    title: The rapidly changing function (section 4.3.1.1)
    seeds: 20
    datasets: [rapid]
    algorithms:
      GGAP: {params: {kappa: 0.1, e_min: 1.0e-5, bounds: [0, 10]}}
      MRAN: {params: {e_min: 0.06, window: 100}}
      RANEKF: {}
      RAN: {}
      # With so wide a kernel, libsvm does not reach its usual tolerance in a million iterations.
      SVR: {params: {C: 1000, gamma: 1, tol: 0.1}}
      SVR-narrow:
        like: SVR
        label: SVR, gamma 10, epsilon 0.05 (calibrated)
        params: {C: 1000, gamma: 10, epsilon: 0.05}
      I-ELM: &to_200 {neurons: [1, 2, 5, 10, 20, 50, 100, 200]}
      CI-ELM: *to_200
      EI-ELM: *to_200
      I-ELM-narrow: &narrow_to_200
        <<: *to_200
        like: I-ELM
        label: I-ELM, impact to 50 (calibrated)
        params: *narrow
      CI-ELM-narrow: {<<: *narrow_to_200, like: CI-ELM, label: "CI-ELM, impact to 50 (calibrated)"}
      EI-ELM-narrow: {<<: *narrow_to_200, like: EI-ELM, label: "EI-ELM, impact to 50 (calibrated)"}
      NME-ELM: {neurons: [1, 2, 5, 10, 20, 30, 50, 70, 100]}
      ErrCor-listed: *listed_to_20
      ErrCor: {label: *default, neurons: {from: 1, to: 20}, store: [network_]}
      ErrCor-unrestarted:
        like: ErrCor
        label: ErrCor, our default less its restarts
        neurons: [1, 2, 5, 10, 20]
        params: {restart_stalled: false}

  two_spirals:
    title: Two spirals (section 4.3.1.3)
    seeds: 1
    datasets: [two_spirals]
    algorithms:
      ErrCor-listed: {<<: *listed, neurons: {from: 1, to: 36}}
      ErrCor: {label: *default, neurons: {from: 1, to: 36}, store: [network_]}
      SVR: {params: {C: 1, epsilon: 0.01, gamma: 0.5}, store: *svr_model}
      SVR-width:
        like: SVR
        label: SVR, G as a width (calibrated)
        params: {C: 1, epsilon: 0.01, gamma: 2}
        store: *svr_model
