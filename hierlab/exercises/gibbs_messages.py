"""What several exercises of 07_gibbs say of the same faults."""

NO_NORMALISER = (
    "This is what happens when the factor 1 / B(alpha, beta) of each Beta density is dropped, as in the first "
    "sampler. It involves alpha and beta, so it is no constant here."
)
NO_JACOBIAN = (
    "The draws drift too low, as they do when a step on the log scale lacks its Jacobian. The density of log(x) is "
    "that of x, times x."
)
