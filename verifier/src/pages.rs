//! Large tables that are read at random. In huge pages they take a fraction of the time to reach.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;

pub enum Pages<T> {
    Small(Vec<T>),
    Large(MmapMut, usize),
}

impl<T: Pod> Pages<T> {
    pub fn zeroed(len: usize) -> Self {
        let bytes = len * size_of::<T>();
        // The system aligns a mapping to huge pages if its length is a multiple of one.
        match (bytes >= HUGE_PAGE / 8).then(|| MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE))) {
            Some(Ok(map)) => {
                #[cfg(target_os = "linux")]
                let _ = map.advise_range(memmap2::Advice::HugePage, 0, bytes - bytes % HUGE_PAGE);
                Self::Large(map, bytes)
            }
            _ => Self::Small(vec![T::zeroed(); len]),
        }
    }
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self::Small(Vec::new())
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match self {
            Self::Small(items) => items,
            Self::Large(map, bytes) => bytemuck::cast_slice(&map[..*bytes]),
        }
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Small(items) => items,
            Self::Large(map, bytes) => bytemuck::cast_slice_mut(&mut map[..*bytes]),
        }
    }
}
