"""The jobs, and the schedule and sensors that launch them. All are on by default."""
