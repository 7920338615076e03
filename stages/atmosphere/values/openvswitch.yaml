# The chart's defaults serve.
{}
