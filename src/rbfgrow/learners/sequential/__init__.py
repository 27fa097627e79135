"""The parts that the sample-by-sample learners share."""
