"""The explorer: trying algorithm settings and hardware designs to find a Pareto front.

A *setting* is one value for each searched key of an algorithm. A *trial* trains one setting, and then searches the
hardware under it. A *target* is a platform with any hardware keys that the study lists. A *design* is a setting with
all of its hardware chosen. The *front* is the Pareto front: the designs that no other design dominates.

A study passes through these modules:

    study_file -> planning -> trial_loop -> settle -> recommend -> study_folder     exploration runs the middle three
                                  |
                                  +-- chooser    picks each trial's setting, through one of the samplers
                                  +-- pool       runs each trial_job, here or on other processes
                                  +-- ledger     stores each trial in the database, so that the study can resume

For a study of several workloads, `suite` joins their plans and their designs.
"""
