# What we know of the numbers in ke.csv. README.md in this folder explains the keys.
name: Ke et al. (2018)
title: An Incremental Optimal Weight Learning Machine of Single-Layer Neural Networks
citation: H.-F. Ke et al., Scientific Programming, doi:10.1155/2018/3732120
methods:
  OWLM: optimal weight learning machine
  OWLM-GHNIL: OWLM with growth of hidden nodes and incremental learning
  EM-ELM, I-ELM: error-minimised and incremental extreme learning machine
command: snakemake --cores 2 regenerate-all-tables
trials: 30
method: OWLM-GHNIL

quantities:
  n_classes: {label: classes, kind: input, function: rbfgrow.papers.judging.n_classes}

claims:
  - statement: OWLM-GHNIL equals OWLM, for less than refitting it
    where: Abstract
    quote: can implement conventional optimal weight learning machine (OWLM) efficiently
    <<: &timed
      experiment: ke_sinc
      datasets: [sinc]
      quantity: train_seconds
      method: OWLM-GHNIL
      units: [30]
      caveat: our reconstruction
      exhibit: ke_fig_3
    rivals: [OWLM]
    function: rbfgrow.papers.judging.equals_refitting
  - &significant
    statement: OWLM-GHNIL beats EM-ELM on measured data
    where: Section 4
    quote: a significant difference between OWLM-GHNIL and EM-ELM with superior generalization performance
    table: Table 2
    method: OWLM-GHNIL
    rivals: [EM-ELM]
    significant_on: 7
    caveat: our reconstruction
  - <<: *significant
    statement: OWLM-GHNIL beats I-ELM on measured data
    quote: a significant difference between OWLM-GHNIL and I-ELM with superior generalization performance
    table: Table 3
    rivals: [I-ELM]
    significant_on: 8
  - statement: On SinC, OWLM-GHNIL mostly has less error than EM-ELM
    where: Section 4
    quote: lower testing root mean square error (RMSE) than the EM-ELM in most cases
    <<: *timed
    quantity: test_rmse
    units: [5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30]
    rivals: [EM-ELM]
    per: size
    share: 0.5
    exhibit: ke_fig_2
    remark: A shortfall may be that of our equations, and not of theirs.
  - statement: On SinC, OWLM-GHNIL trains about as fast as EM-ELM
    where: Section 4
    quote: spent similar training time with the EM-ELM
    <<: *timed
    rivals: [EM-ELM]
    within: 2
    remark: Both grow from 5 nodes to 30.

calibrated:
  - experiment: [ke_real, ke_sinc]
    algorithm: OWLM-GHNIL
    text: >-
      OWLM's equations and penalties are our reconstruction, picked with the paper's results in
      view.
  - experiment: ke_real
    quantity: p_value
    text: >-
      OWLM's equations and penalties are our reconstruction, picked with the paper's results in
      view.
  - dataset: [california_housing, computer_activity]
    quantity: test_rmse_sd
    text: >-
      The paper states no scaling; we scale over all rows, knowing what that does to the deviations.

causes:
  - experiment: ke_real
    dataset: [california_housing, computer_activity]
    algorithm: [OWLM-GHNIL, EM-ELM]
    quantity: test_rmse_sd
    text: >-
      A few splits have far larger errors than the rest, and the deviation depends on the scaling.
      Weakly penalised sigmoid networks extrapolate wildly on test rows outside the training range.
      EM-ELM's deviation on Computer Activity is {sd test_rmse ke_real/computer_activity/EM-ELM/150}
      with our scaling over all rows, and {sd test_rmse
      causes_ke_scaling/computer_activity/EM-ELM/150} with scaling on the training rows, which also
      changes the unit of error from split to split. On California Housing they are {sd test_rmse
      ke_real/california_housing/EM-ELM/150} and {sd test_rmse
      causes_ke_scaling/california_housing/EM-ELM/150}.
  - experiment: ke_real
    dataset: [bank, satimage]
    algorithm: I-ELM
    quantity: [test_rmse, test_accuracy]
    text: >-
      Ke et al. do not say how I-ELM's nodes are drawn. Ours are sigmoids with weights within 1.
      Weights within 3, which is calibrated, give an accuracy of {mean test_accuracy
      causes_ke/satimage/I-ELM/150} on Satimage. On Bank they give an RMSE of {mean test_rmse
      causes_ke/bank/I-ELM/150}.
  - experiment: ke_real
    dataset: bank
    algorithm: OWLM-GHNIL
    quantity: test_rmse
    text: >-
      Cause unknown: OWLM-GHNIL on Bank. Even our training RMSE is {mean train_rmse
      ke_real/bank/OWLM-GHNIL/150}, so the paper may have used another of the Bank sets.
  - experiment: ke_real
    dataset: computer_activity
    algorithm: I-ELM
    quantity: test_rmse*
    text: >-
      Cause unknown: I-ELM on Computer Activity. Our set has 12 inputs and the paper's 8.
  - experiment: ke_real
    dataset: g50c
    algorithm: I-ELM
    quantity: p_value
    text: >-
      Cause unknown: I-ELM on G50C. Ours has an accuracy of {mean test_accuracy
      ke_real/g50c/I-ELM/150}, far above the printed one, so OWLM-GHNIL has no significant lead.
  - experiment: ke_real
    quantity: test_accuracy_sd
    text: >-
      The printed deviations of accuracy exceed what drawing the test rows explains. On Satimage's
      3,218 test rows the binomial error is below 0.01, and the printed deviations are 0.0368 to
      0.0682. Ours is {sd test_accuracy ke_real/satimage/EM-ELM/150} for EM-ELM. What else varied
      between the paper's trials is unknown.
  - experiment: ke_real
    quantity: test_rmse_sd
    dataset: [delta_*, bank]
    text: >-
      Ke et al. state no scaling, and the deviation depends on it. On Delta Ailerons, EM-ELM's is
      {sd test_rmse ke_real/delta_ailerons/EM-ELM/150} with our scaling over all rows. Scaled on the
      training rows, whose range changes the unit of error from split to split, it is {sd test_rmse
      causes_ke_scaling/delta_ailerons/EM-ELM/150}.

tables:
  Table 1:
    notes:
      - >-
        Delta Ailerons has five inputs, and California Housing leaves 12,640 test rows. We found no
        Computer Activity set with 8 inputs, and use the one with 12.
  Table 2: &comparison
    notes:
      - >-
        All have 150 nodes. Bold marks the better of our means where p is below 0.05. Our p is from a
        two-sided paired t-test, not corrected for the nine comparisons. The implied p is Student's,
        from the printed means and deviations.
      - >-
        The paper states no scaling. We scale inputs to [-1, 1] and targets to [0, 1] over all rows, so
        that every split has one unit of error. OWLM's equations and regularisation are our
        reconstruction.
  Table 3: *comparison
