---
name: android
requires: android androidx leakcanary com.squareup.leakcanary

collections:
  - {class: android.util.ArrayMap, kind: map, parts: mArray, size: mSize, pairs: true}
  - {class: android.util.ArraySet, kind: set, parts: mArray, size: mSize}
  - {class: androidx.collection.SimpleArrayMap, kind: map, parts: mArray array, size: mSize size, pairs: true}
  - {class: androidx.collection.ArraySet, kind: set, parts: mArray array, size: mSize _size}
  - {class: android.util.LruCache androidx.collection.LruCache, kind: map, parts: map}
  # Their keys are no objects, so they show as sets of their values.
  - {class: android.util.SparseArray android.util.LongSparseArray, kind: set, parts: mValues, absent: DELETED}

ended:
  - class: android.app.Activity
    when: mDestroyed == true
    says: "`onDestroy()` has run"
    never_kept: true
    fix: >
      Clear {owner} or unregister from it in `onDestroy()`. What must outlive a screen should hold the application's
      context, and no Activity, View or inner class of one.
  # A fragment that was never added has no manager either, but none of its callbacks has been called.
  - class: android.app.Fragment androidx.fragment.app.Fragment android.support.v4.app.Fragment
    when: [mFragmentManager == null, mCalled == true]
    says: "`onDetach()` has run"
    never_kept: true
    fix: Clear {owner} or unregister from it in the fragment's `onDestroy()`, and look fragments up in the FragmentManager.
  # Older releases of Android leave the token, and nothing in the service shows its end.
  - class: android.app.Service
    when: [mToken == null, mThread != null]
    says: "`onDestroy()` has run"
    never_kept: true
    fix: Clear {owner} in the service's `onDestroy()`. Make its Binder a static class, and clear that one's reference too.
  # LeakCanary 2 notes when an object has outstayed its time. LeakCanary 1 dumps the heap only then.
  - class: leakcanary.KeyedWeakReference
    when: retainedUptimeMillis != -1
    object: java.lang.ref.Reference.referent
    says: LeakCanary was told to expect their collection
    never_kept: true
  - class: com.squareup.leakcanary.KeyedWeakReference
    when: key != null
    object: java.lang.ref.Reference.referent
    says: LeakCanary was told to expect their collection
    never_kept: true
