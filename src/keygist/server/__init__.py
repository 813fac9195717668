"""The HTTP service. One process speaks HTTP, and worker processes run the jobs."""
