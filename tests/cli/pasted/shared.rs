/// Threads that miss together load once, and a load does not undo a write that overtakes it.
fn threads_share_it() {
    let (cache, loads) = (cache::Cache::new(), AtomicUsize::new(0));
    let slowly = || {
        loads.fetch_add(1, Relaxed);
        std::thread::sleep(std::time::Duration::from_millis(50));
        Arc::from([1])
    };
    std::thread::scope(|scope| {
        (0..4).for_each(|_| _ = scope.spawn(|| cache.get_or_load("a", slowly)))
    });
    assert_eq!(loads.into_inner(), 1);

    cache.get_or_load("b", || (cache.insert("b", Arc::from([2])), Arc::from([1])).1);
    cache.get_or_load("c", || (cache.remove("c"), Arc::from([1])).1);
    assert_eq!((cache.get("b"), cache.get("c")), (Some(Arc::from([2])), None));
}
