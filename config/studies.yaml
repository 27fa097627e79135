seeds_per_job: 30

studies:
  paper:
    title: "Growing neural networks: two papers, rerun at their own protocols"
    printed: &papers [data/printed/reiner.csv, data/printed/ke.csv]
    experiments: &both_papers
      - parity_capacity
      - parity_trainers
      - sine
      - peaks_noisy
      - peaks
      - iso_starts
      - rapid
      - two_spirals
      - reiner_real
      - reiner_real_inside
      - reiner_elm
      - ke_sinc
      - ke_real
      - causes_generated
      - causes_reiner
      - causes_ke
      - causes_ke_scaling
  quick:
    title: "Growing neural networks: two papers, rerun with few seeds on the packaged data"
    printed: *papers
    experiments: *both_papers
    max_seeds: 3
    skip_datasets:
      [california_housing, delta_ailerons, delta_elevators, bank, coil20, g50c, uspst, two_spirals_outward]
  frontier:
    title: CompactRBF against CatBoost and other peers
    printed: data/printed/reiner.csv
    experiments: [frontier, frontier_budgets, frontier_table_12]
    reference: CompactRBF
  uncertainty:
    title: CompactRBF's error bars, beside CatBoost and published results
    printed: data/printed/matsubara.csv
    experiments: [uncertainty]
    reference: CompactRBF
