"""Big jobs: several processes, resuming after a kill, and Ray Data."""
