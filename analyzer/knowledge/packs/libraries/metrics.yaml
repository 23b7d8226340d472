---
# Dropwizard Metrics, Micrometer and the Prometheus clients.
name: metrics
requires: com.codahale.metrics io.dropwizard.metrics5 io.micrometer io.prometheus

causes:
  - at: &names com.codahale.metrics.MetricRegistry.metrics io.dropwizard.metrics5.MetricRegistry.metrics
    if_leak: &fixed_names >
      Take metric names from a fixed set: name them after the route template or the operation, never after a URL, an id or
      a user.
    if_overflow: *fixed_names
  - at: &tags >
      io.micrometer.core.instrument.MeterRegistry.meterMap io.micrometer.core.instrument.MeterRegistry.preFilterIdToMeterMap
      io.micrometer.core.instrument.MeterRegistry.meterToPreFilterIdMap
      io.micrometer.prometheus.MicrometerCollector.children io.micrometer.prometheusmetrics.MicrometerCollector.children
    if_leak: &fixed_tags >
      Take metric names and tag values from a fixed set, such as the route template in place of the URL, and cap their
      cardinality with `MeterFilter.maximumAllowableTags`.
    if_overflow: *fixed_tags
  - at: &labels io.prometheus.client.SimpleCollector.children io.prometheus.metrics.core.metrics.StatefulMetric.data
    if_leak: &fixed_labels >
      Keep the cardinality of labels low: take their values from a fixed set, never from a URL, an id or a user, or call
      `remove` for those that are done with.
    if_overflow: *fixed_labels
  - at: [*names, *tags, *labels]
    least: 2000
    means: unbounded
    says: A registry keeps a metric for each name and set of tags until it is removed.
  - at: [*names, *tags, *labels]
    least: 20000
    means: leak
    says: A registry keeps a metric for each name and set of tags until it is removed, and {count} suggests that they contain ids.
  - held_by: com.codahale.metrics.SlidingTimeWindowReservoir.measurements
    means: needed
    says: A SlidingTimeWindowReservoir drops each measurement that is older than its window.
    if_leak: &reservoir >
      A SlidingTimeWindowReservoir keeps every measurement in its window. Shorten the window, or use a
      SlidingTimeWindowArrayReservoir or the default reservoir.
    if_overflow: *reservoir
