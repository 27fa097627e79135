# Ke et al. (2018). The paper states no scaling. We scale over all rows, as Reiner does, so that the
# unit of error is the same in every split.
experiments:
  ke_sinc:
    title: SinC
    seeds: 30
    datasets: [sinc]
    algorithms:
      OWLM: {neurons: &sinc_sizes {from: 5, to: 30}}
      OWLM-GHNIL: &one_by_one {neurons: *sinc_sizes, params: {initial_units: 5, step: 1}}
      EM-ELM: *one_by_one

  ke_real:
    title: Five regression and four classification sets
    seeds: 30
    scale: {inputs: [-1, 1], target: [0, 1], fit_on: all}
    datasets:
      delta_ailerons: {train: 3000}
      delta_elevators: {train: 4517}
      california_housing: {train: 8000}
      computer_activity: {train: 4000}
      bank: {train: 4500}
      coil20: {train: 1080}
      g50c: {train: 414}
      uspst: {train: 1509}
      satimage: {train: 3217}
    algorithms:
      OWLM-GHNIL: &by_25 {neurons: [150], params: {initial_units: 50, step: 25}}
      EM-ELM: *by_25
      I-ELM: {neurons: [150], params: {node: sigmoid}}
