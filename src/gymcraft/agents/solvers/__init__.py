"""The planner's solvers. Each plays a whole episode with skills, and returns why it stopped."""
