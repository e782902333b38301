use keccak_asm::{Digest, Keccak256};

/// # Safety
/// `data` points to `size` bytes.
#[no_mangle]
pub unsafe extern "C" fn keccak_asm_256(out: &mut [u8; 32], data: *const u8, size: usize) {
    *out = Keccak256::digest(std::slice::from_raw_parts(data, size)).into();
}
