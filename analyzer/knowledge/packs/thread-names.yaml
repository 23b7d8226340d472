---
# The words by which a thread's name is told from the data in it. All are in lower case.
name: thread-names

words:
  # What pools call their threads. These are never data, and the number beside one is a counter or a port.
  thread_words: >
    acceptor agent ajp apr binder boss checker cleaner client consumer dispatcher exec executor factory group handler
    housekeeper http https jsse listener loop main manager monitor nio nio2 pid poller pool processor producer qtp reader
    reaper runner scheduler selector sender server service task thread timer worker writer
    nioeventloopgroup epolleventloopgroup forkjoinpool hikaripool asynctask c3p0 log4j2 i/o vert.x 127.0.0.1 0.0.0.0
  # A number of three digits or more after one of these is an id.
  id_labels: account acct card cart customer employee id invoice member order patient phone pin req ssn tenant uid user
  # With a space after it, one of these starts a request, a query or somebody's name.
  data_introducers: >
    get post put patch delete head options select insert update merge upsert call create alter drop truncate with
    for from to as by user username account customer tenant login password passwd secret token bearer basic key apikey id
  host_and_file_endings: >
    com org net edu gov io co eu uk de fr nl ru cn jp in br au ca cloud corp internal lan local invalid example
    csv doc docx gz html jpg json pdf png sql txt xls xlsx xml zip
