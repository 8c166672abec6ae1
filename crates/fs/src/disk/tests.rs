use std::io::ErrorKind;

use tempfile::TempDir;

use super::*;

fn folder() -> (TempDir, String) {
    let dir = tempfile::tempdir().unwrap();
    let path = crate::vfs_path(dir.path()).unwrap();
    (dir, path)
}

#[test]
fn reads_every_size_up_to_the_limit() {
    let (dir, root) = folder();
    for size in [0, 1, 8191, 8192, 8193, 100_000] {
        let content: Vec<u8> = (0..size).map(|at| (at % 251) as u8).collect();
        fs::write(dir.path().join("data"), &content).unwrap();
        assert_eq!(DiskVfs.read(&format!("{root}/data"), size).unwrap(), content);
        if let Some(less) = size.checked_sub(1) {
            assert_eq!(DiskVfs.read(&format!("{root}/data"), less).unwrap_err().kind(), ErrorKind::FileTooLarge);
        }
    }
}

#[test]
fn lists_a_folder_larger_than_one_buffer() {
    let (dir, root) = folder();
    let names: Vec<String> = (0..1000).map(|number| format!("é {number:04}")).collect();
    names.iter().for_each(|name| fs::write(dir.path().join(name), "").unwrap());
    let mut listed: Vec<String> = DiskVfs.list(&root).unwrap().into_iter().map(|entry| entry.name).collect();
    listed.sort();
    assert_eq!(listed, names);
}

#[test]
fn nothing_exists_below_a_file() {
    let (dir, root) = folder();
    fs::write(dir.path().join("file"), "").unwrap();
    for path in [format!("{root}/file/below"), format!("{root}/absent")] {
        assert_eq!(DiskVfs.kind(&path).unwrap_err().kind(), ErrorKind::NotFound);
        assert_eq!(DiskVfs.read(&path, 10).unwrap_err().kind(), ErrorKind::NotFound);
        assert_eq!(DiskVfs.list(&path).unwrap_err().kind(), ErrorKind::NotFound);
    }
}

#[test]
fn an_lfs_pointer_stands_for_its_object() {
    let (dir, root) = folder();
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";
    fs::write(dir.path().join("lambda.zip"), pointer).unwrap();
    let error = DiskVfs.read(&format!("{root}/lambda.zip"), 1000).unwrap_err();
    assert_eq!((error.kind(), error.to_string().as_str()), (ErrorKind::Unsupported, "Git LFS object sha256:4d7a"));
}

#[cfg(unix)]
#[test]
fn tells_links_and_pipes_from_files_and_never_waits() {
    let (dir, root) = folder();
    fs::create_dir(dir.path().join("dir")).unwrap();
    fs::File::create(dir.path().join("huge")).unwrap().set_len(1 << 36).unwrap();
    std::os::unix::fs::symlink("dir", dir.path().join("link")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(dir.path().join("pipe")).status().unwrap().success());

    let mut listed = DiskVfs.list(&root).unwrap();
    listed.sort_by(|a, b| a.name.cmp(&b.name));
    let kinds =
        [("dir", FileKind::Dir), ("huge", FileKind::File), ("link", FileKind::Symlink), ("pipe", FileKind::Other)];
    assert_eq!(listed, kinds.map(|(name, kind)| DirEntry::new(name, kind)));
    for (name, kind) in kinds {
        assert_eq!(DiskVfs.kind(&format!("{root}/{name}")).unwrap(), kind);
    }
    assert_eq!(DiskVfs.read_link(&format!("{root}/link")).unwrap(), "dir");
    assert_eq!(DiskVfs.read(&format!("{root}/pipe"), 10).unwrap_err().kind(), ErrorKind::InvalidInput);
    assert_eq!(DiskVfs.read(&format!("{root}/huge"), 1 << 20).unwrap_err().kind(), ErrorKind::FileTooLarge);
}

#[test]
fn a_large_file_comes_in_chunks() {
    let dir = tempfile::tempdir().unwrap();
    let content: Vec<u8> = (0..1_000_000_u32).map(|number| (number % 251) as u8).collect();
    fs::write(dir.path().join("large"), &content).unwrap();
    let (path, mut chunks) = (crate::vfs_path(&dir.path().join("large")).unwrap(), Vec::new());
    DiskVfs.read_chunks(&path, 1_000_000, &mut |chunk| chunks.push(chunk.to_vec())).unwrap();
    assert!(chunks.len() > 1 && chunks.concat() == content);
    assert_eq!(DiskVfs.read_chunks(&path, 999_999, &mut |_| ()).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_can_be_opened() {
    let dir = tempfile::tempdir().unwrap();
    let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9 \xc3\xa9");
    fs::write(dir.path().join(name), "text").unwrap();
    let top = crate::vfs_path(dir.path()).unwrap();
    assert_eq!(DiskVfs.read(&format!("{top}/{}", DiskVfs.list(&top).unwrap()[0].name), 4).unwrap(), b"text");
}
