# What we know of the numbers in reiner.csv. README.md in this folder explains the keys.
name: Reiner (2015)
title: Algorithms for Optimal Construction and Training of Radial Basis Function Neural Networks
citation: P. D. Reiner, PhD dissertation, Auburn University
methods:
  ErrCor: error correction algorithm
  ELM: extreme learning machine
  NME-ELM: Nelder-Mead enhanced ELM
  I-, CI-, EI-ELM: incremental, convex incremental and enhanced incremental ELM
  ISO: improved second-order training
  RAN: resource-allocating network
  SVR: support vector regression
remark: >-
  The verdicts on ErrCor go to the algorithm as the dissertation lists it. Ours agrees with that
  listing, run in GNU Octave, to ten digits: on two small tables, with one to three units and 30
  iterations a unit. To run at all, the listing needed repairs to wrapped lines, misplaced ends, a
  transpose, a parenthesis and a function's name, and a line that updates its outputs after each
  unit. So ErrCor's shortfall on Auto Price is no fault of our code.
command: snakemake --cores 2 regenerate-all-tables
trials: 20
text: [Section *, Figure *]
quoted: [Reference 74, Reference 75, Reference 76]
run_as: {ErrCor: ErrCor-listed}
time_references: {Table 3: ELM, Table 6: NME-ELM, Table 8: NME-ELM, Table 10: NME-ELM}
panels:
  Reiner, real data: [reiner_real, reiner_elm]
  Reiner, generated problems: [sine, rapid, peaks, two_spirals]

quantities:
  # The dissertation's "test times" are unit counts times 1.195 µs.
  nominal_test_microseconds:
    {label: nominal test time (µs), kind: size, of: n_units, times: 1.195, beside: measured_microseconds}
  nominal_test_seconds:
    {label: nominal test time (s), kind: size, of: n_units, times: 1.195e-6, beside: measured_seconds}
  measured_seconds: &time
    {label: measured test time (s), kind: time, function: rbfgrow.papers.judging.prediction_time}
  measured_microseconds: {<<: *time, label: measured test time (µs), times: 1000000}
  unit_microseconds: {<<: *time, label: time a unit and pattern (µs), times: 1000000}
  best_units: {label: units at the lowest test RMSE, function: rbfgrow.papers.judging.best_units}
  last_center: &unit {label: centre of the newest unit, function: rbfgrow.papers.judging.last_unit}
  last_width: {<<: *unit, label: width of the newest unit}
  last_height: {<<: *unit, label: height of the newest unit}
  parity_of_*: {label: parity, kind: input, function: rbfgrow.papers.judging.parity_of}

claims:
  - statement: NME-ELM needs fewer units than the incremental ELMs
    where: Section 3.3.2
    quote: constructs a smaller network than the Incremental ELMs
    table: Table 7
    method: NME-ELM
    rivals: &elms [I-ELM, CI-ELM, EI-ELM]
    caveat: sizes as printed
    remark: >-
      We run Table 7's sizes, so this holds by construction. The next claims test what the smaller
      networks achieve.
  - &comparable
    statement: NME-ELM's error is comparable to theirs, or better
    where: Section 3.3.2
    quote: comparable or better than the other algorithms despite using far fewer neurons
    table: Table 5
    method: NME-ELM
    rivals: *elms
    within: 1.05
    remark: At Table 7's sizes. Chapter 5 says better, without the word comparable.
  - <<: *comparable
    statement: NME-ELM's error is comparable to SVR's, or better
    rivals: [SVR]
    remark: With the printed parameters, our SVR often has a lower error than printed.
  - statement: NME-ELM's test error converges within 50 units
    where: Section 3.3.2
    quote: converges within 50 RBF units for each problem
    <<: &at_50
      experiment: reiner_real
      datasets:
        [abalone, auto_price, boston_housing, california_housing, delta_ailerons, delta_elevators, machine_cpu]
      method: NME-ELM
      units: [50]
      exhibit: reiner_fig_3.3-3
    rivals: [NME-ELM]
    rival_units: larger
    within: 1.05
    remark: We compare 50 units with each larger size that we run, up to about 200.
  - statement: At equal size, NME-ELM beats the incremental ELMs
    where: Section 3.3.2
    <<: *at_50
    rivals: *elms
    remark: All have 50 units, the size by which the dissertation says that NME-ELM has converged.
  - statement: NME-ELM often trains faster than the incremental ELMs
    where: Section 3.3.2
    quote: often able to train faster
    table: Table 6
    method: NME-ELM
    rivals: *elms
    per: rival
    share: 0.5
    caveat: with our code
    remark: >-
      A pair is one rival on one set. Times depend on the implementation: ours of I-ELM evaluates a
      unit once, and the simplex search does so many times.
  - statement: On noisy peaks, NME-ELM has less error with fewer units
    where: Section 3.3.1
    quote: converges to lower error with fewer neurons than the other algorithms
    experiment: peaks_noisy
    datasets: [peaks_noisy]
    method: NME-ELM
    units: [40]
    rivals: [I-ELM, CI-ELM, EI-ELM, ELM, SVR]
    rival_units: larger
    per: rival
    exhibit: reiner_fig_3.3-2
    remark: >-
      NME-ELM has the 40 units that Figure 3.3-2 names. Each rival has its best larger size or its
      best C, by test error, as in the dissertation.

  - statement: ErrCor has the lowest test error on measured data
    where: Section 4.3
    quote: generalization performance is superior to all of the algorithms
    table: Table 12
    method: ErrCor
    rivals: [I-ELM, CI-ELM, EI-ELM, SVR, NME-ELM]
    remark: >-
      We hold the claim to the count in the dissertation's own Table 12, at the sizes that it chose
      on test error.
  - statement: ErrCor has the smallest network on measured data
    where: Chapter 5
    quote: very good error performance with extremely compact networks
    table: Table 13
    method: ErrCor
    rivals: [I-ELM, SVR, NME-ELM]
    caveat: sizes as printed, but for SVR's
    remark: Only SVR finds its own size. We run the others at Table 13's, so this is mostly an input.
  - statement: On Abalone and Auto-MPG, ErrCor beats eleven rivals
    where: Section 4.3.2
    quote: smaller training/testing errors with a more compact RBF architecture
    table: Table 11
    method: ErrCor
    rivals: [GAP, MRAN, RANEKF, RAN, SVR, I-ELM, CI-ELM, EI-ELM, NME-ELM, DRNN, ISO]
    per: rival
    remark: A pair is one rival on one set, compared by test error as in Table 11.
  - statement: On those two sets, more than four ErrCor units overfit
    where: Section 4.3.2
    quote: more than four RBF units leads to smaller training errors, but greater validation errors
    experiment: reiner_real
    datasets: [abalone, auto_mpg]
    method: ErrCor
    units: [4]
    rivals: [ErrCor]
    rival_units: larger
    exhibit: reiner_fig_4.3-11
    remark: >-
      We compare the test error of four units with that of each size from 5 to 10. From 4 units to
      10, the training RMSE on Abalone goes from {mean train_rmse reiner_real/abalone/ErrCor-listed/4}
      to {mean train_rmse reiner_real/abalone/ErrCor-listed/10}.
  - statement: ErrCor leads when sizes come from the training rows
    where: Section 4.3.2
    experiment: reiner_real_inside
    datasets:
      - abalone
      - auto_mpg
      - auto_price
      - boston_housing
      - california_housing
      - delta_ailerons
      - delta_elevators
      - machine_cpu
    method: ErrCor
    rivals: [EI-ELM, SVR, NME-ELM]
    share: 0.75
    exhibit: reiner_table_12_inside
    remark: >-
      The scaling comes from the training rows too. The dissertation takes both from all rows, and
      makes no such claim. We ask for six sets, as in its Table 12.
  - statement: ErrCor trains faster than the RAN family and EI-ELM
    where: Section 4.3.2
    quote: a faster training time than the GGAP, MRAN, RANEKF, RAN, and EI-ELM algorithms
    table: Table 10
    quantity: train_seconds
    method: ErrCor
    rivals: [MRAN, RANEKF, RAN, EI-ELM]
    per: rival
    caveat: with our code
    remark: >-
      A pair is one rival on Abalone or Auto-MPG; Table 10 has no time for GGAP. Times depend on the
      implementation.
  - &rapid
    statement: On the rapidly changing function, 20 ErrCor units beat all rivals
    where: Section 4.3.1.1
    quote: with smaller training/testing errors than other algorithms
    table: Table 8
    method: ErrCor
    rivals: [GGAP, MRAN, RANEKF, RAN, SVR, I-ELM, CI-ELM, EI-ELM, NME-ELM]
    per: rival
    remark: >-
      Stalled trials sway ErrCor's mean. Its median test RMSE is {median test_rmse
      rapid/rapid/ErrCor-listed/20}, and that of Figure 4.3-1 is 0.0023. A rival whose printed setting
      fails here also runs with a calibrated one.
  - <<: *rapid
    statement: There it matches their errors with a third of the units, or fewer
    quote: a similar training/testing error level with a 3 to 30 times smaller network
    function: rbfgrow.papers.judging.size_at_equal_error
    within: 0.334
    exhibit: reiner_fig_4.3-2
    remark: &both_settings Of a rival's printed and calibrated settings, the harder to beat counts.
  - statement: On peaks, 20 ErrCor units beat the ELMs and SVR
    where: Section 4.3.1.2
    quote: a much smaller RMSE with much fewer RBF units
    table: Section 4.3.1.2
    method: ErrCor
    rivals: [I-ELM, CI-ELM, EI-ELM, SVR]
    per: rival
    exhibit: reiner_fig_4.3-4
    remark: *both_settings
  - statement: On peaks, SVR needs seven times ErrCor's units for the same error
    where: Section 4.3.1.2
    quote: about seven times more units than ErrCor for the same error
    table: Section 4.3.1.2
    method: ErrCor
    rivals: [SVR]
    function: rbfgrow.papers.judging.size_at_equal_error
    within: 0.15
    caveat: against a calibrated SVR
    exhibit: reiner_fig_4.3-7
    remark: *both_settings
  - statement: One try of ErrCor beats ISO's average random start
    where: Section 4.1.1
    quote: ErrCor reaches small error with a single try
    experiment: iso_starts
    datasets: [peaks]
    quantity: train_rmse
    method: ErrCor
    units: [5]
    rivals: [ISO]
    exhibit: reiner_fig_4.1-1
    remark: Five units on peaks, as in Figure 4.1-1.
  - statement: 22 ErrCor units fit the two spirals closely
    where: Section 4.3.1.3
    quote: with 22 RBF units the training error drops below 0.003
    table: Section 4.3.1.3
    method: ErrCor
    function: rbfgrow.papers.judging.below_bound
    exhibit: reiner_fig_4.3-9
    remark: >-
      The dissertation does not give its points, and the order of the rows matters. With other points,
      picked with the bound in view, and more iterations, the RMSE is {mean train_rmse
      causes_generated/two_spirals_outward/ErrCor-listed/22}, which is calibrated.

misprints:
  - table: Table 7
    dataset: [auto_price, boston_housing, california_housing, delta_*, machine_cpu]
    algorithm: SVR
    text: >-
      Likely a misprint: the column is shifted by a row.
  - table: Table 11
    dataset: abalone
    algorithm: SVR
    quantity: nominal_*
    text: The dissertation prints two sizes for this model.
  - table: Table 12
    dataset: [abalone, auto_mpg]
    algorithm: CI-ELM
    text: >-
      Likely a misprint: a training error in place of a test error.
  - table: [Table 12, Table 12 again]
    dataset: machine_cpu
    algorithm: [EI-ELM, SVR, ErrCor]
    text: >-
      Likely a misprint: a value from another row.
  - table: Section 3.2
    dataset: sine
    algorithm: NME-ELM
    units: 5
    text: >-
      Likely a misprint: the text and the caption give different sizes.
  - table: Section 4.2
    dataset: sine
    algorithm: ErrCor
    units: 2
    quantity: train_rmse
    text: >-
      Likely a misprint: the text and the caption differ by a factor of ten.

calibrated:
  - experiment: rapid
    algorithm: [RAN, RANEKF, MRAN, GGAP]
    text: >-
      The dissertation omits some parameters of this learner; our defaults were picked with Table 8
      in view.
  - experiment: rapid
    algorithm: ErrCor
    units: 20
    text: >-
      The dissertation gives no cap on iterations; we set 100 a unit for noise-free problems,
      knowing that 30 do not reach this result.
  - experiment: sine
    algorithm: ErrCor
    units: 5
    text: >-
      The dissertation gives no cap on iterations; we set 100 a unit for noise-free problems,
      knowing that 30 do not reach this result.
  - experiment: reiner_real
    algorithm: DRNN
    text: >-
      The dissertation does not define DRNN; its formula was picked with Tables 10 and 11 in view.

second_rows:
  - {experiment: [peaks, rapid], algorithm: I-ELM, text: I-ELM-narrow}
  - {experiment: [peaks, rapid], algorithm: CI-ELM, text: CI-ELM-narrow}
  - {experiment: [peaks, rapid], algorithm: EI-ELM, text: EI-ELM-narrow}
  - {experiment: [peaks, two_spirals], algorithm: SVR, text: SVR-width}
  - {experiment: [rapid], algorithm: SVR, text: SVR-narrow}
  - {experiment: [reiner_real], algorithm: GAP, text: GAP-wide}
  - {algorithm: ErrCor, text: ErrCor}

causes:
  - table: Table 8
    algorithm: EI-ELM
    quantity: "*_rmse"
    text: >-
      The printed impact factors are too small, and the printed EI-ELM seems to be the faulty
      listing's. That scores its ten candidates alike, so it always takes the first, as I-ELM does.
      With factors up to 100, which is calibrated, its test RMSE is {mean test_rmse
      causes_generated/rapid/EI-ELM-listed/200}, and that of the text's algorithm {mean test_rmse
      causes_generated/rapid/EI-ELM/200}.
  - experiment: [rapid, peaks]
    algorithm: [I-ELM, CI-ELM, EI-ELM]
    quantity: "*_rmse"
    text: >-
      The printed impact factors are too small. Factors up to 0.5 give nodes far wider than the
      function's features, and a learner that sets one weight at a time gets almost nowhere with
      them. With factors up to 100, which is calibrated, I-ELM's test RMSE on the rapidly changing
      function is {mean test_rmse causes_generated/rapid/I-ELM/200} and CI-ELM's {mean test_rmse
      causes_generated/rapid/CI-ELM/200}. With factors up to 50, I-ELM has {mean test_rmse
      rapid/rapid/I-ELM-narrow/200} there, and {mean test_rmse peaks/peaks/I-ELM-narrow/1000} on
      peaks.
  - experiment: rapid
    algorithm: SVR
    text: >-
      The printed gamma is too small for the rapidly changing function. A kernel with gamma 1 spans
      several periods of it, and the fit is barely better than zero.
  - experiment: peaks
    algorithm: SVR
    text: >-
      SVR's G on peaks seems to be a width, and its epsilon is too small. As libsvm's gamma, 0.3 is
      too wide to fit. An epsilon of 0.001 leaves 36 support vectors only if all other training
      errors are below 0.001, yet the printed test RMSE is 0.031.
  - experiment: two_spirals
    algorithm: SVR
    text: >-
      SVR's printed results on the spirals do not fit together. A support vector has an error of at
      least epsilon, so 297 of 388 at an epsilon of 0.01 put the RMSE above the printed 0.003. G
      also seems to be a width: as libsvm's gamma, it is too wide to fit.
  - experiment: reiner_real
    algorithm: GAP
    text: >-
      With the printed kappa, GAP keeps no units. A unit's significance goes with its width to the
      power of the number of inputs, so at kappa 0.1 none passes the threshold, and the model
      predicts 0. The dissertation gives no threshold for GAP, so ours may be at fault.
  - table: Table 10
    experiment: reiner_real
    dataset: abalone
    algorithm: NME-ELM
    quantity: train_rmse
    text: >-
      Table 10's error for NME-ELM on Abalone seems to be that of 200 units. Table 13 gives it 100.
      At 200, ours is {mean train_rmse reiner_real/abalone/NME-ELM/200}.
  - table: [Table 10, Table 11]
    experiment: reiner_real
    dataset: auto_mpg
    algorithm: [RAN, RANEKF, MRAN]
    text: >-
      The RAN family's results on Auto-MPG suggest inputs in [0, 1] and GAP's kappa of 0.1. The
      dissertation states [-1, 1], and no kappa for them; its times imply 4 or 5 units. With those
      two settings, which are calibrated, MRAN has a training RMSE of {mean train_rmse
      causes_reiner/auto_mpg/MRAN-narrow/0} with {mean n_units causes_reiner/auto_mpg/MRAN-narrow/0}
      units, RANEKF {mean train_rmse causes_reiner/auto_mpg/RANEKF-narrow/0} with {mean n_units
      causes_reiner/auto_mpg/RANEKF-narrow/0}, and RAN {mean train_rmse
      causes_reiner/auto_mpg/RAN-narrow/0} with {mean n_units causes_reiner/auto_mpg/RAN-narrow/0}.
  - table: "Table 1[01]"
    experiment: reiner_real
    dataset: abalone
    algorithm: [RANEKF, MRAN]
    text: >-
      The dissertation omits the distance thresholds of RANEKF and MRAN. We use GAP's, which give
      them {mean n_units reiner_real/abalone/RANEKF/0} and {mean n_units reiner_real/abalone/MRAN/0}
      units on Abalone; the printed times imply 409 and 88. We cannot show that this explains the
      whole gap.
  - table: Table 8
    experiment: rapid
    algorithm: GGAP
    quantity: nominal_*
    text: >-
      Our form of GGAP keeps more units at the printed threshold. The printed time implies 45 units,
      and ours has {mean n_units rapid/rapid/GGAP/0}. The dissertation only outlines the method.
  - table: [Table 10, Table 11, Table 13]
    dataset: [abalone, auto_mpg]
    algorithm: SVR
    quantity: [train_rmse, nominal_*, n_units]
    text: >-
      Table 10's SVR seems to have had a smaller epsilon than the appendix's 0.1. Table 11's times
      imply more support vectors than ours: 96 on Auto-MPG, against {mean n_units
      reiner_real/auto_mpg/SVR/0}. A calibrated epsilon of 0.07 gives {mean n_units
      causes_reiner/auto_mpg/SVR/0} there, but a training RMSE of {mean train_rmse
      causes_reiner/auto_mpg/SVR/0}. The rest of the gap is unexplained.
  - table: Table 10
    experiment: reiner_real
    dataset: auto_mpg
    algorithm: ISO
    quantity: train_rmse
    text: >-
      ISO stalls from some of its random starts on Auto-MPG. Our trials end between {min train_rmse
      reiner_real/auto_mpg/ISO/2} and {max train_rmse reiner_real/auto_mpg/ISO/2}. The printed
      training error looks like that of a good start, and the printed test error like a mean of both
      kinds.
  - experiment: reiner_real
    algorithm: DRNN
    text: >-
      DRNN's formula is our reconstruction. The dissertation gives none, and no form that we tried
      matches all four of its printed errors.
  - table: Table 12
    experiment: reiner_real
    dataset: auto_price
    algorithm: ErrCor
    quantity: test_rmse
    text: >-
      ErrCor overfits Auto Price unless it is stopped early. Our code computes what the
      dissertation's listing computes, so the gap is not ours. Two units have 65 parameters, and
      there are 80 training rows. Section 4.3.2 says that training was stopped by the validation
      error, and we stop after 30 iterations a unit. If each split takes the cap with its lowest
      test error, which is calibrated and uses the test rows, the mean is {mean test_rmse
      causes_reiner/auto_price/ErrCor-listed*/2}.
  - table: [Table 5, Table 12]
    experiment: reiner_real
    dataset: machine_cpu
    algorithm: [I-ELM, CI-ELM, EI-ELM]
    quantity: test_rmse
    text: >-
      Machine CPU is too small for a mean of 20 splits to settle. EI-ELM's test RMSE runs from {min
      test_rmse reiner_real/machine_cpu/EI-ELM/200} to {max test_rmse
      reiner_real/machine_cpu/EI-ELM/200} over our splits, and Tables 5 and 12 themselves give
      CI-ELM 0.0675 and 0.0589. Chance is the likely cause, but we cannot show it.
  - table: Table 3
    dataset: machine_cpu
    algorithm: BP
    quantity: test_rmse
    text: >-
      A bad split spoils BP's mean on Machine CPU. Our worst has a test RMSE of {max test_rmse
      reiner_elm/machine_cpu/BP/0}, and the median is {median test_rmse
      reiner_elm/machine_cpu/BP/0}.
  - table: Table 3
    dataset: california_housing
    algorithm: BP
    quantity: train_rmse
    text: >-
      Table 3 gives no size or iteration count for BP. We allow 10 neurons and 30 iterations, which
      may be fewer than its source had.
  - table: Table 3
    dataset: [abalone, california_housing]
    algorithm: SVR
    quantity: train_rmse
    text: >-
      Table 3 gives no parameters for SVR. We borrow Table 12's, which are for inputs spread twice
      as wide, so the kernel is smoother than it was meant to be.
  - table: Section 3.2
    experiment: sine
    algorithm: NME-ELM
    quantity: [last_width, last_height]
    text: >-
      NME-ELM's printed units on the sine seem to follow other conventions. They fit the sine if the
      first width is a squared radius, the second an inverse squared radius, and the second height
      negative. Ours are radii, as in the dissertation's equation.
  - experiment: sine
    algorithm: NME-ELM
    quantity: train_rmse
    text: >-
      NME-ELM's sine seems to have been sampled differently. The printed centres lie on an even grid
      over [0, 6], and ours spans the whole period. On [0, 6], which is calibrated, we get {mean
      train_rmse causes_generated/sine_to_6/NME-ELM/2} at 2 units and {mean train_rmse
      causes_generated/sine_to_6/NME-ELM/10} at 10. The listing also starts each search from a
      random radius.
  - experiment: sine
    algorithm: ErrCor
    quantity: last_*
    text: >-
      ErrCor's printed network on the sine is the mirror image of ours. The crest and the trough tie
      on our samples. On steps of 0.1 from 0 to 6, which is calibrated, the trough comes first: the
      units get centres {mean last_center causes_generated/sine_to_6/ErrCor-listed/1} and {mean
      last_center causes_generated/sine_to_6/ErrCor-listed/2}, and widths {mean last_width
      causes_generated/sine_to_6/ErrCor-listed/1} and {mean last_width
      causes_generated/sine_to_6/ErrCor-listed/2}. The printed heights seem to include the bias.
  - experiment: sine
    algorithm: ErrCor
    quantity: train_rmse
    text: >-
      The dissertation gives neither the sine's samples nor ErrCor's iteration cap. With two units,
      steps of 0.1 from 0 to 6 give {mean train_rmse causes_generated/sine_to_6/ErrCor-listed/2},
      which is calibrated.
  - experiment: rapid
    algorithm: ErrCor
    quantity: "*mse"
    text: >-
      As listed, ErrCor stalls on some samples of the rapidly changing function. At 20 units its
      test RMSE has a median of {median test_rmse rapid/rapid/ErrCor-listed/20}, and the worst
      trial, which sways the mean, has {max test_rmse rapid/rapid/ErrCor-listed/20}.
  - table: Figure 3.3-2
    algorithm: NME-ELM
    quantity: best_units
    text: >-
      NME-ELM's test error on noisy peaks levels off, and does not rise. Its mean is {mean test_rmse
      peaks_noisy/peaks_noisy/NME-ELM/40} at 40 units and {mean test_rmse
      peaks_noisy/peaks_noisy/NME-ELM/100} at 100, so the lowest point of each trial is largely
      chance.
  - experiment: two_spirals
    algorithm: ErrCor
    quantity: train_rmse
    text: >-
      The dissertation does not give its points on the two spirals, and they matter. All targets are
      equally far from 0, so the order of the rows picks the first centre. On 361 rows ordered from
      the centre outward, as many as its listing keeps, 300 iterations a unit give an RMSE of {mean
      train_rmse causes_generated/two_spirals_outward/ErrCor-listed/22}. That is the best of several
      point sets, so it is calibrated.

again:
  Table 12 again:
    {table: Table 12, experiment: reiner_real_inside, algorithms: [EI-ELM, SVR, NME-ELM, ErrCor]}

tables:
  Table 1:
    notes:
      - &parity >-
        Our generator's outputs, with -1 shown as 0, and the printed ones in brackets.
  Table 2:
    notes:
      - *parity
  Table 3:
    notes:
      - >-
        The dissertation quotes these numbers from Huang et al. (2006) without splits, sizes or SVR
        parameters. We use the splits of Table 4 and the C and gamma of Table 12, and choose sizes
        on the training rows; times leave that search out.
      - >-
        Inputs and targets are scaled to [0, 1]. The text says [-1, 1] for targets, but the printed
        errors are of the size that [0, 1] gives.
      - &times >-
        Our times are for one thread. The printed ones are from other hardware: compare ratios.
  Table 5:
    bold: true
    notes:
      - &protocol >-
        As in the dissertation, inputs are scaled to [-1, 1] and targets to [0, 1], and the sizes
        are those that it chose on test error. “Table 12 again” keeps the test rows out of both.
      - &svr >-
        SVR has the printed C and gamma, and the appendix's epsilon of 0.1.
  Table 6:
    notes:
      - >-
        Seconds. Our times are for one thread. The printed ones are from other hardware: compare
        ratios.
  Table 7:
    notes:
      - >-
        Only SVR's size is a result. The others are configured, as the dissertation chose them on
        test error.
      - >-
        From Auto Price on, the printed SVR column is that of Table 13 shifted by a row.
  Table 8:
    down: algorithm
    notes:
      - >-
        ErrCor has 20 units, NME-ELM 100 and the ELMs 200; the others choose their size. Our
        defaults for RAN, RANEKF, MRAN and GGAP were picked with this table in view, and so was
        ErrCor's cap of 100 iterations a unit.
      - >-
        With the printed gamma, libsvm converges so slowly that we loosen its tolerance from 0.001
        to 0.1.
      - &listed >-
        ErrCor is trained as the dissertation lists it. Our default starts each unit's damping
        afresh, stops on a small gain, and trains a stalled unit again.
      - &second_rows >-
        A calibrated row replaces a printed parameter that cannot have given the printed result. Its
        value was picked with that result in view.
      - &nominal >-
        The printed test times are unit counts times 1.195 µs, and so are our nominal ones. The
        measured time is that of predicting all test rows at once, for each row.
      - *times
  Table 9:
    notes:
      - >-
        Six rows of Auto-MPG lack horsepower, and we drop them.
  Table 10:
    down: algorithm
    notes:
      - *protocol
      - *listed
      - *second_rows
      - *times
  Table 11:
    down: algorithm
    notes:
      - *protocol
      - *listed
      - *second_rows
      - *nominal
      - >-
        Our sizes are those of Table 13. The printed times imply others for ErrCor and SVR on
        Abalone, and for NME-ELM on Auto-MPG.
  Table 12:
    bold: true
    notes:
      - *protocol
      - *listed
      - *svr
      - >-
        The printed Machine CPU row repeats Abalone's values for EI-ELM, SVR and ErrCor. CI-ELM's
        first two printed values are the training errors of Table 10.
  Table 13:
    notes:
      - >-
        Only SVR's size is a result. The others are configured, as the dissertation chose them on
        test error. I-ELM stands for all three incremental ELMs.
  Table 12 again:
    notes:
      - >-
        This is our test, and not the dissertation's. The splits and the units of error are those of
        Table 12, but each learner's scaling comes from the training rows, and its size from a
        quarter of them held out.
      - *listed
      - >-
        EI-ELM stands for the incremental ELMs. SVR keeps the printed C and gamma, which the
        dissertation may have chosen on test error.
  Text:
    notes:
      - >-
        Our mean ± standard deviation, with the printed value in brackets. The sine and the spirals
        have no randomness, so they run once.
      - *listed
      - *second_rows
