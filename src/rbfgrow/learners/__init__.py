"""The estimators, with a module for each algorithm or close family. Each fits a network.

They are dataclasses, which gives each the constructor that scikit-learn asks for: one that only
stores its arguments. Comparing and printing stay scikit-learn's. A parameter's type states the
values that it takes, and `fit` checks them by it.
"""
