---
name: lucene
requires: org.apache.lucene

bounds:
  - class: org.apache.lucene.search.LRUQueryCache
    limit: maxRamBytesUsed
    used: ramBytesUsed
    setting: maxRamBytesUsed
    fix: Give the IndexSearcher a smaller LRUQueryCache with `setQueryCache`, or none.

causes:
  - held_by: &files org.apache.lucene.store.ByteBuffersDirectory.files org.apache.lucene.store.RAMDirectory.fileMap
    if_leak: >
      An open IndexReader keeps its segment files from being deleted. Close each reader when it is replaced, or let a
      `SearcherManager` do so, and `release` each searcher that you `acquire`.
    if_overflow: &on_disk >
      The Lucene directory keeps the whole index on the heap. Keep it on disk with `MMapDirectory` or `FSDirectory.open`.
  - {through: org.apache.lucene.store.ByteBuffersIndexOutput, if_overflow: *on_disk}
  # The writer counts references to each file that a reader, a commit or the current index needs, and lists the last of
  # these apart. Later releases keep the counts one step further on, and the row after each of these is for them.
  - held_by: *files
    used_by: org.apache.lucene.index.IndexWriter.directoryOrig
    when: >-
      org.apache.lucene.index.IndexWriter.deleter/org.apache.lucene.index.IndexFileDeleter.refCounts <=
      2 * org.apache.lucene.index.IndexWriter.deleter/org.apache.lucene.index.IndexFileDeleter.lastFiles
    means: needed
    says: &current It is a Lucene index on the heap. Most of its files are of the current index, and not kept for old readers.
  - held_by: *files
    used_by: org.apache.lucene.index.IndexWriter.directoryOrig
    when: >-
      org.apache.lucene.index.IndexWriter.deleter/org.apache.lucene.index.IndexFileDeleter.fileDeleter/
      org.apache.lucene.util.FileDeleter.refCounts <=
      2 * org.apache.lucene.index.IndexWriter.deleter/org.apache.lucene.index.IndexFileDeleter.lastFiles
    means: needed
    says: *current
  - held_by: *files
    used_by: org.apache.lucene.index.IndexWriter.directoryOrig
    least: 100
    when:
      - &one_commit org.apache.lucene.index.IndexWriter.deleter/org.apache.lucene.index.IndexFileDeleter.commits <= 1
      - >-
        org.apache.lucene.index.IndexWriter.deleter/org.apache.lucene.index.IndexFileDeleter.refCounts >
        5 * org.apache.lucene.index.IndexWriter.deleter/org.apache.lucene.index.IndexFileDeleter.lastFiles
    means: leak
    says: &pinned Over four in five of the files that the IndexWriter keeps are no longer part of the current index.
  - held_by: *files
    used_by: org.apache.lucene.index.IndexWriter.directoryOrig
    least: 100
    when:
      - *one_commit
      - >-
        org.apache.lucene.index.IndexWriter.deleter/org.apache.lucene.index.IndexFileDeleter.fileDeleter/
        org.apache.lucene.util.FileDeleter.refCounts >
        5 * org.apache.lucene.index.IndexWriter.deleter/org.apache.lucene.index.IndexFileDeleter.lastFiles
    means: leak
    says: *pinned
  - through: org.apache.lucene.index.DocumentsWriterPerThread
    means: needed
    says: It is an IndexWriter's buffer of documents, which is emptied at each flush.
    if_overflow: Lower `IndexWriterConfig.setRAMBufferSizeMB`, which counts for each open IndexWriter, or index smaller documents.
