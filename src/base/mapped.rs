//! Files that are read in place, though another process may cut them short.

use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;

static LOST_PAGES: AtomicUsize = AtomicUsize::new(0);

/// How many pages have vanished and been replaced by zeros. Work during which this grew must be done again.
pub fn lost_pages() -> usize {
    LOST_PAGES.load(Ordering::SeqCst)
}

#[cfg(unix)]
pub fn read(file: &File) -> io::Result<Bytes> {
    guard::install();
    // SAFETY: the caller's files are published by rename and never written again. The guard covers truncation.
    Ok(Bytes::from_owner(unsafe { memmap2::Mmap::map(file)? }))
}

/// Windows cannot delete a file that is mapped, so merged files would pile up.
#[cfg(not(unix))]
pub fn read(mut file: &File) -> io::Result<Bytes> {
    let mut bytes = Vec::new();
    io::Read::read_to_end(&mut file, &mut bytes)?;
    Ok(bytes.into())
}

/// Reading a mapped page beyond the end of its file raises SIGBUS, which would kill the process.
#[cfg(unix)]
mod guard {
    use std::ffi::{c_int, c_void};
    use std::sync::OnceLock;
    use std::sync::atomic::Ordering;

    static PAGE_BYTES: OnceLock<usize> = OnceLock::new();

    pub fn install() {
        // SAFETY: the action is fully initialised, and its handler makes only calls that are safe in a signal.
        PAGE_BYTES.get_or_init(|| unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = replace_page as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            libc::sigaction(libc::SIGBUS, &action, std::ptr::null_mut());
            libc::sysconf(libc::_SC_PAGESIZE) as usize
        });
    }

    unsafe extern "C" fn replace_page(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
        // SAFETY: the kernel gives a valid `info`, and the page that is replaced has nothing behind it any more.
        unsafe {
            if let Some(size) = PAGE_BYTES.get()
                && (*info).si_code == libc::BUS_ADRERR
            {
                let page = ((*info).si_addr() as usize / size * size) as *mut c_void;
                let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
                super::LOST_PAGES.fetch_add(1, Ordering::SeqCst);
                if libc::mmap(page, *size, libc::PROT_READ, flags, -1, 0) != libc::MAP_FAILED {
                    return;
                }
            }
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn a_file_that_is_cut_short_reads_as_zeros_and_says_so() {
        let mut file = tempfile::tempfile().unwrap();
        std::io::Write::write_all(&mut file, &[7; 1 << 18]).unwrap();
        let (bytes, lost) = (super::read(&file).unwrap(), super::lost_pages());
        assert_eq!(bytes[0], 7);
        file.set_len(0).unwrap();
        assert_eq!(std::hint::black_box(&bytes)[1 << 17], 0);
        assert!(super::lost_pages() > lost);
    }
}
