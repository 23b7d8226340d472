---
name: netty

errors:
  - {message: "failed to allocate # byte(s) of direct memory", area: direct}
