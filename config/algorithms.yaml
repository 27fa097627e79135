# Every algorithm that a study can name. README.md in this folder explains the keys.
algorithms:
  # The papers' learners do not scale their inputs. If one of rbfgrow's estimators has no `rescale`,
  # `rbfgrow fit` and `rbfgrow compare` scale the table for it, and choose a grower's size.
  ErrCor: {estimator: rbfgrow.ErrCor, size: max_units}
  ISO: {estimator: rbfgrow.ISO, size: n_units}
  NME-ELM: {estimator: rbfgrow.NMEELM, size: max_units}
  ELM: {estimator: rbfgrow.ELM, size: n_units}
  I-ELM: {estimator: rbfgrow.IELM, size: max_units}
  CI-ELM: {estimator: rbfgrow.CIELM, size: max_units}
  EI-ELM: {estimator: rbfgrow.EIELM, size: max_units}
  EM-ELM: {estimator: rbfgrow.EMELM, size: max_units}
  OWLM: {estimator: rbfgrow.OWLM, size: n_units}
  OWLM-GHNIL: {estimator: rbfgrow.OWLMGHNIL, size: max_units}
  EffELM: {estimator: rbfgrow.EffELM, size: n_units}
  OLS: {estimator: rbfgrow.OrthogonalLeastSquares, size: max_units}
  DRNN: {estimator: rbfgrow.DRNN}
  RAN: {estimator: rbfgrow.RAN}
  RANEKF: {estimator: rbfgrow.RANEKF}
  MRAN: {estimator: rbfgrow.MRAN}
  GAP: {estimator: rbfgrow.GAP}
  GGAP: {estimator: rbfgrow.GGAP}
  GGAP-GMM: {estimator: rbfgrow.GGAPGMM}
  BP: {estimator: rbfgrow.SigmoidNetwork, size: n_units}
  SVR: {estimator: sklearn.svm.SVR}

  # Ready for any table: each scales its own inputs and makes its choices on the training rows.
  CompactRBF: {estimator: rbfgrow.CompactRBF, size: n_units, rescale: {}}
  ErrCor-tuned:
    estimator: rbfgrow.ErrCor
    size: max_units
    params: {max_iter: 10}
    rescale: {inputs: [-1, 1], target: [0, 1]}
    choose_size: [1, 2, 3, 4, 6, 8, 10, 12, 16, 20, 25, 30]
  NME-ELM-tuned:
    estimator: rbfgrow.NMEELM
    size: max_units
    rescale: {inputs: [-1, 1], target: [0, 1]}
    choose_size: [5, 10, 20, 50, 100, 200]
  OWLM-GHNIL-tuned:
    estimator: rbfgrow.OWLMGHNIL
    size: max_units
    params: {initial_units: 10, step: 10}
    rescale: {inputs: [-1, 1], target: [0, 1]}
    choose_size: [10, 20, 50, 100, 150]
  Mean: {estimator: sklearn.dummy.DummyRegressor}
  Linear:
    estimator: sklearn.linear_model.RidgeCV
    params: {alphas: [0.001, 0.01, 0.1, 1, 10, 100, 1000]}
    rescale: {inputs: standard}
  SVR-tuned:
    estimator: sklearn.svm.SVR
    rescale: &standard {inputs: standard, target: standard}
    tune:
      epsilon: [0.03, 0.1, 0.3]
      C: &svm_c [1, 8, 64]
      gamma: &svm_gamma [{per_input: 0.25}, {per_input: 1}, {per_input: 4}]
  GP:
    label: Gaussian process
    estimator: sklearn.gaussian_process.GaussianProcessRegressor
    rescale: *standard
    params:
      kernel:
        estimator: sklearn.gaussian_process.kernels.Sum
        params:
          k1:
            estimator: sklearn.gaussian_process.kernels.Product
            params:
              k1: {estimator: sklearn.gaussian_process.kernels.ConstantKernel}
              k2:
                estimator: sklearn.gaussian_process.kernels.RBF
                params: {length_scale: {each_input: 3.0}, length_scale_bounds: [0.05, 1000]}
          k2:
            estimator: sklearn.gaussian_process.kernels.WhiteKernel
            params: {noise_level: 0.1}
  MLP:
    estimator: sklearn.neural_network.MLPRegressor
    params: {learning_rate_init: 0.003, max_iter: 400, early_stopping: true, n_iter_no_change: 20}
    rescale: *standard
    tune: {hidden_layer_sizes: [[32], [64, 64]], alpha: [0.001, 0.1, 1]}
    folds: 1
  Nystroem:
    label: Nystroem + ridge
    estimator: sklearn.pipeline.Pipeline
    params:
      steps:
        - [features, {estimator: sklearn.kernel_approximation.Nystroem, params: {n_components: 300}}]
        - [ridge, {estimator: sklearn.linear_model.Ridge}]
    rescale: *standard
    tune:
      features__gamma: [{per_input: 0.0625}, {per_input: 0.25}, {per_input: 1}]
      ridge__alpha: [0.001, 0.03, 1]
  Boosting: {estimator: sklearn.ensemble.HistGradientBoostingRegressor}
  Boosting-tuned:
    estimator: sklearn.ensemble.HistGradientBoostingRegressor
    params: {max_iter: 300, learning_rate: 0.05}
    tune: {max_leaf_nodes: [4, 12, 31], min_samples_leaf: [5, 20]}
    folds: 1
  # The best shape within `max_parameters`.
  MLP-small: {label: Tanh network, estimator: rbfgrow.recipes.small_peers.TanhNetwork}
  Boosting-small: {label: Small boosted trees, estimator: rbfgrow.recipes.small_peers.SmallBoosting}
  erbf: {estimator: erbf.ERBFRegressor}
  CatBoost:
    estimator: catboost.CatBoostRegressor
    params: &catboost {thread_count: 1, verbose: 0, allow_writing_files: false}
  CatBoost-variance:
    label: CatBoost with variance
    estimator: rbfgrow.recipes.catboost_variance.CatBoostWithVariance

  # For labels. A regressor above classifies too, through LeastSquaresClassifier.
  CompactRBF-classifier:
    label: CompactRBFClassifier
    estimator: rbfgrow.CompactRBFClassifier
    size: n_units
    rescale: {}
  Majority: {estimator: sklearn.dummy.DummyClassifier}
  Logistic:
    estimator: sklearn.linear_model.LogisticRegression
    params: {max_iter: 1000}
    rescale: {inputs: standard}
  SVC-tuned:
    estimator: sklearn.svm.SVC
    rescale: {inputs: standard}
    tune: {C: *svm_c, gamma: *svm_gamma}
  Boosting-classifier: {estimator: sklearn.ensemble.HistGradientBoostingClassifier}
  CatBoost-classifier: {estimator: catboost.CatBoostClassifier, params: *catboost}
