"""The steps before every classifier: computing statistics of a window of raw samples, and selecting features."""
