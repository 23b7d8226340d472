---
name: mockito
requires: org.mockito

causes:
  - at: &calls org.mockito.internal.verification.DefaultRegisteredInvocations.invocations
    if_leak: &forget >
      Make a mock that is never verified with `withSettings().stubOnly()`, or call `Mockito.clearInvocations` on it now and
      then, or make a new one for each test.
    if_overflow: *forget
  - at: *calls
    least: 1000
    means: leak
    says: A Mockito mock keeps every call with its arguments for `verify`, and has had {count}.
