---
name: quartz
requires: org.quartz

causes:
  - at: org.quartz.simpl.RAMJobStore.jobsByKey org.quartz.simpl.RAMJobStore.jobsByGroup
    if_leak: >
      Quartz keeps a job while it is durable or has a trigger left. Call `deleteJob` when it has served, or leave out
      `storeDurably()` for a job that runs once.
    if_overflow: RAMJobStore keeps every job and its data on the heap. Put only ids in the JobDataMap, or use a JDBC job store.
