"""Makes the section of reports/validation.md on CPUs and GPUs."""
