"""From a model that was fitted elsewhere to the `TrainedModel` of one of archsim's families, with no training.

    reading, from_*              a library's object becomes a `Fitted`, which holds plain arrays
    dense, projection, record    those arrays, and how each kind becomes integers
    matching                     the model's columns and classes among the workload's
    widths                       the narrowest integers that answer as the original does
    conversion                   all of it in turn

Nothing here is imported until a fitted model is given.
"""
