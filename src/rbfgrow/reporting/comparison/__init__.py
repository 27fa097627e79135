"""Tables and figures of methods against data sets, for the built-in studies and for users' own.

A `MethodResult` is one method at one size on one data set. `DatasetResults` holds all of them on
one data set, and a `Benchmark` those of every data set.
"""
