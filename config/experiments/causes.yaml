# Small experiments whose figures the causes in data/printed quote. Every setting here was picked
# with a printed number in view, so all are calibrated, and no verdict rests on them.
datasets:
  sine_to_6:
    label: Sine, in steps of 0.1 from 0 to 6
    task: regression
    generator: rbfgrow.datasets.synthetic.sine
    params: {n_train: 61, end: 6}
  two_spirals_outward:
    label: Two spirals, 361 rows from the centre outward
    task: regression
    generator: rbfgrow.datasets.synthetic.two_spirals_outward
    params: {n_train: 361, radius: 6.5}

experiments:
  causes_generated:
    title: Other samples and settings on Reiner's generated problems (calibrated)
    seeds: 20
    datasets: {sine_to_6: {seeds: 1}, two_spirals_outward: {seeds: 1}, rapid: {}}
    algorithms:
      NME-ELM: {only: [sine_to_6], neurons: [2, 5, 10]}
      ErrCor-listed:
        like: ErrCor
        label: ErrCor, as listed
        params: {carry_damping: true, restart_stalled: false, tol: 0}
        only: [sine_to_6, two_spirals_outward]
        store: [network_]
        per_dataset:
          sine_to_6: {neurons: [1, 2], params: {max_iter: 100}}
          two_spirals_outward: {neurons: [22], params: {max_iter: 300}}
      I-ELM: &to_100 {only: [rapid], neurons: [200], params: {impact: [0, 100]}}
      CI-ELM: *to_100
      EI-ELM: *to_100
      # The listing scores its ten candidates alike, and so takes the first.
      EI-ELM-listed:
        <<: *to_100
        like: EI-ELM
        label: EI-ELM, as listed
        params: {impact: [0, 100], n_candidates: 1}

  # The splits and scaling are those of reiner_real.
  causes_reiner:
    title: Other settings on Reiner's measured data (calibrated)
    seeds: 20
    scale: {inputs: [-1, 1], target: [0, 1], fit_on: all}
    datasets:
      auto_mpg: {train: 320}
      auto_price: {train: 80}
    algorithms:
      ErrCor-listed:
        like: ErrCor
        label: ErrCor, as listed
        only: [auto_price]
        params: {carry_damping: true, restart_stalled: false, tol: 0}
        grid: {max_iter: [2, 3, 5, 7, 10, 15, 20, 30]}
        neurons: [2]
      RAN-narrow: &narrow
        {like: RAN, only: [auto_mpg], rescale: {inputs: [0, 1]}, params: {kappa: 0.1}}
      RANEKF-narrow: {<<: *narrow, like: RANEKF}
      MRAN-narrow: {<<: *narrow, like: MRAN, params: {kappa: 0.1, e_min: 1.0e-4, window: 50}}
      SVR: {only: [auto_mpg], params: {C: 1, gamma: 1, epsilon: 0.07}}

  # The splits and scaling are those of ke_real.
  causes_ke:
    title: I-ELM with larger random weights (calibrated)
    seeds: 30
    scale: {inputs: [-1, 1], target: [0, 1], fit_on: all}
    datasets:
      bank: {train: 4500}
      satimage: {train: 3217}
    algorithms:
      I-ELM: {neurons: [150], params: {node: sigmoid, weight_scale: 3}}

  causes_ke_scaling:
    title: Ke et al.'s regression sets, scaled on the training rows alone
    seeds: 30
    scale: {inputs: [-1, 1], target: [0, 1], fit_on: train}
    datasets:
      delta_ailerons: {train: 3000}
      california_housing: {train: 8000}
      computer_activity: {train: 4000}
    algorithms:
      OWLM-GHNIL: &by_25 {neurons: [150], params: {initial_units: 50, step: 25}}
      EM-ELM: *by_25
