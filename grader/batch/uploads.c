// An archive's files are unpacked end to end into one unnamed file, which is then mapped: it costs no memory, and an
// entry's name is only ever text. A folder's files are left where they are until someone asks for their bytes.
#include "batch/uploads.h"

#include "base/error.h"
#include "base/source.h"
#include "batch/names.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <locale.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CLASS_ENTRY_LIMIT = 1000000,
    // A class's archive may unpack to these amounts, beyond a multiple of its own size.
    CLASS_KEPT_BYTES = 256 << 20,
    CLASS_INFLATED_BYTES = 1 << 30,
    CLASS_EXPANSION = 20,
    // The last quarter of a budget is for files up to this size, so that one student's huge ones spoil no other's.
    ORDINARY_FILE_SIZE = 128 << 10,
    BLOCK_SIZE = 64 << 10,
    OPEN_FOLDER_LIMIT = 32,
};

static const char is_link[] = "is a link, and links are not followed";
static const char is_special[] = "is not an ordinary file";
static const char is_too_large[] = "is larger than the limit of 64 MiB for an archive inside the class";

static void upload_free(void *data)
{
    Upload *upload = data;
    g_free(upload->path);
    g_free(upload->disk_path);
    if (upload->unpacked) g_bytes_unref(upload->unpacked);
    g_free(upload);
}

// NULL for clutter.
static Upload *add_upload(GPtrArray *uploads, const char *raw_path, bool is_folder)
{
    g_autofree char *path = entry_path_clean(raw_path);
    if (!*path || entry_is_clutter(path)) return NULL;
    Upload *upload = g_new0(Upload, 1);
    upload->path = g_strdup(path);
    upload->is_folder = is_folder;
    g_ptr_array_add(uploads, upload);
    return upload;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp((*(Upload *const *)a)->path, (*(Upload *const *)b)->path);
}

// How many of a file's bytes are of use. One more than a limit shows that the file is past it.
static gint64 wanted_size(const char *path)
{
    FileKind kind = entry_kind(path);
    if (kind == FILE_ARCHIVE || g_str_has_suffix(path, GRADESCOPE_METADATA)) return INNER_ARCHIVE_SIZE_LIMIT + 1;
    return kind == FILE_OTHER ? 0 : SOURCE_SIZE_LIMIT + 1;
}

static GBytes *map_file(int file, GError **error)
{
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(file, FALSE, error);
    return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

// Archives

typedef struct {
    Upload *upload;
    gint64 offset, size;
} Stretch;

typedef struct {
    struct archive *archive;
    UnpackBudget *budget;
    gint64 reserve; // of budget->kept, for files of ordinary size
    FILE *spool;
    GArray *stretches;
    GPtrArray *uploads;
} Unpacker;

UnpackBudget unpack_budget_for_class(gint64 archive_size)
{
    gint64 expanded = archive_size * CLASS_EXPANSION;
    return (UnpackBudget){CLASS_ENTRY_LIMIT, CLASS_KEPT_BYTES + expanded, CLASS_INFLATED_BYTES + expanded};
}

static bool cannot_spool(GError **error)
{
    return fail(error, "cannot write in %s: %s", g_get_tmp_dir(), g_strerror(errno));
}

static FILE *unnamed_file(GError **error)
{
    g_autofree char *path = NULL;
    int file = g_file_open_tmp("cugrade-XXXXXX", &path, error);
    if (file < 0) return NULL;
    unlink(path);
    return fdopen(file, "w+");
}

static bool keep_entry(Unpacker *unpacker, Upload *upload, gint64 wanted, GError **error)
{
    Stretch stretch = {upload, ftello(unpacker->spool), 0};
    char block[BLOCK_SIZE];
    la_ssize_t count = 0;
    while (stretch.size < wanted &&
           (count = archive_read_data(unpacker->archive, block, MIN(BLOCK_SIZE, wanted - stretch.size))) > 0) {
        if (fwrite(block, count, 1, unpacker->spool) != 1) return cannot_spool(error);
        stretch.size += count;
        unpacker->budget->kept -= count;
        if (unpacker->budget->kept < 0) return fail(error, "it unpacks to more than the limit");
        if (stretch.size > ORDINARY_FILE_SIZE && unpacker->budget->kept < unpacker->reserve) {
            upload->problem = "is large, and its archive unpacks to more than the limit";
            return true;
        }
    }
    if (count < 0)
        upload->problem = "is damaged, or compressed in an unusual way";
    else if (stretch.size > INNER_ARCHIVE_SIZE_LIMIT)
        upload->problem = is_too_large;
    else
        g_array_append_val(unpacker->stretches, stretch);
    return true;
}

static bool read_entry(Unpacker *unpacker, struct archive_entry *entry, GError **error)
{
    UnpackBudget *budget = unpacker->budget;
    if (--budget->entries < 0) return fail(error, "it holds more files than the limit");
    if (archive_filter_code(unpacker->archive, 0) == ARCHIVE_FILTER_GZIP) {
        if (archive_entry_size(entry) > budget->inflated) return fail(error, "it unpacks to more than the limit");
        budget->inflated -= MAX(archive_entry_size(entry), 0);
    }
    const char *name = archive_entry_pathname(entry);
    if (!name) return fail(error, "the name of a file in it is damaged");
    mode_t type = archive_entry_filetype(entry);
    Upload *upload = add_upload(unpacker->uploads, name, type == AE_IFDIR);
    if (!upload || upload->is_folder) return true;

    gint64 wanted = wanted_size(upload->path);
    if (type == AE_IFLNK || archive_entry_hardlink(entry))
        upload->problem = is_link;
    else if (type != AE_IFREG)
        upload->problem = is_special;
    else if (archive_entry_is_encrypted(entry))
        upload->problem = "needs a password";
    else if (wanted > INNER_ARCHIVE_SIZE_LIMIT && archive_entry_size(entry) >= wanted)
        upload->problem = is_too_large;
    return upload->problem || !wanted || keep_entry(unpacker, upload, wanted, error);
}

// The filter is named, since libarchive would otherwise inflate gzip inside gzip before any budget could stop it.
static bool open_archive(struct archive *archive, int file)
{
    char magic[2] = {0};
    archive_read_support_format_tar(archive);
    if (pread(file, magic, sizeof magic, 0) == sizeof magic && memcmp(magic, "\x1F\x8B", sizeof magic) == 0)
        archive_read_append_filter(archive, ARCHIVE_FILTER_GZIP);
    else
        archive_read_support_format_zip_seekable(archive); // without its directory, a zip is a download cut short
    return lseek(file, 0, SEEK_SET) == 0 && archive_read_open_fd(archive, file, BLOCK_SIZE) == ARCHIVE_OK;
}

static bool read_entries(Unpacker *unpacker, int file, GError **error)
{
    if (!open_archive(unpacker->archive, file))
        return fail(error, "it is not a zip, tar or .tar.gz archive, or it was cut short");
    struct archive_entry *entry;
    for (int status; (status = archive_read_next_header(unpacker->archive, &entry)) != ARCHIVE_EOF;) {
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) return fail(error, "it is damaged, or it was cut short");
        if (!read_entry(unpacker, entry, error)) return false;
    }
    return true;
}

static bool attach_bytes(Unpacker *unpacker, GError **error)
{
    if (fflush(unpacker->spool) != 0) return cannot_spool(error);
    g_autoptr(GBytes) all = map_file(fileno(unpacker->spool), error);
    for (guint i = 0; all && i < unpacker->stretches->len; i++) {
        const Stretch *stretch = &g_array_index(unpacker->stretches, Stretch, i);
        stretch->upload->unpacked = g_bytes_new_from_bytes(all, stretch->offset, stretch->size);
    }
    return all != NULL;
}

static GPtrArray *unpack_file(int file, UnpackBudget *budget, GError **error)
{
    FILE *spool = unnamed_file(error);
    if (!spool) return NULL;
    g_autoptr(GPtrArray) uploads = g_ptr_array_new_with_free_func(upload_free);
    g_autoptr(GArray) stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));

    // libarchive converts names to the thread's character set.
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(utf8);
    Unpacker unpacker = {archive_read_new(), budget, budget->kept / 4, spool, stretches, uploads};
    bool read = read_entries(&unpacker, file, error) && attach_bytes(&unpacker, error);
    archive_read_free(unpacker.archive);
    uselocale(before);
    if (utf8) freelocale(utf8);
    fclose(spool);

    g_ptr_array_sort(uploads, compare_paths);
    return read ? g_steal_pointer(&uploads) : NULL;
}

GPtrArray *uploads_unpack(GBytes *archive, UnpackBudget *budget, GError **error)
{
    FILE *copy = unnamed_file(error);
    if (!copy) return NULL;
    gsize size;
    const void *bytes = g_bytes_get_data(archive, &size);
    bool copied = ((size == 0 || fwrite(bytes, size, 1, copy) == 1) && fflush(copy) == 0) || cannot_spool(error);
    GPtrArray *uploads = copied ? unpack_file(fileno(copy), budget, error) : NULL;
    fclose(copy);
    return uploads;
}

// Folders

// nftw() passes its visitor no context.
static _Thread_local struct {
    GPtrArray *uploads;
    size_t root_length;
    struct stat left_out;
} walk;

static int visit(const char *path, const struct stat *status, int type, struct FTW *place)
{
    if (place->level == 0) return FTW_CONTINUE;
    if (type == FTW_D && status->st_dev == walk.left_out.st_dev && status->st_ino == walk.left_out.st_ino)
        return FTW_SKIP_SUBTREE;
    Upload *upload = add_upload(walk.uploads, path + walk.root_length, type == FTW_D || type == FTW_DNR);
    if (!upload) return type == FTW_D ? FTW_SKIP_SUBTREE : FTW_CONTINUE;

    if (type == FTW_DNR || type == FTW_NS) {
        upload->problem = "cannot be read";
    } else if (type == FTW_SL) {
        upload->problem = is_link;
    } else if (type == FTW_F && !S_ISREG(status->st_mode)) {
        upload->problem = is_special;
    } else if (type == FTW_F && entry_kind(upload->path) == FILE_ARCHIVE &&
               status->st_size > INNER_ARCHIVE_SIZE_LIMIT) {
        upload->problem = is_too_large;
    } else if (type == FTW_F && wanted_size(upload->path)) {
        upload->disk_path = g_strdup(path);
        upload->device = status->st_dev;
        upload->inode = status->st_ino;
    }
    if (walk.uploads->len > CLASS_ENTRY_LIMIT) return FTW_STOP;
    return strlen(path) - walk.root_length > ENTRY_PATH_LIMIT && type == FTW_D ? FTW_SKIP_SUBTREE : FTW_CONTINUE;
}

static GPtrArray *read_folder(const char *folder, const char *left_out, GError **error)
{
    g_autoptr(GPtrArray) uploads = g_ptr_array_new_with_free_func(upload_free);
    walk.uploads = uploads;
    walk.root_length = strlen(folder);
    if (!left_out || stat(left_out, &walk.left_out) != 0) walk.left_out.st_ino = 0;
    int status = nftw(folder, visit, OPEN_FOLDER_LIMIT, FTW_PHYS | FTW_ACTIONRETVAL);
    if (status != 0) {
        fail(error, "%s", status == FTW_STOP ? "it holds more files than the limit" : g_strerror(errno));
        return NULL;
    }
    g_ptr_array_sort(uploads, compare_paths);
    return g_steal_pointer(&uploads);
}

GPtrArray *uploads_read(const char *path, const char *left_out, GError **error)
{
    GPtrArray *uploads = NULL;
    struct stat status;
    g_autofree char *real = realpath(path, NULL);
    int file = real ? open(real, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0 || fstat(file, &status) != 0) {
        fail(error, "%s", g_strerror(errno));
    } else if (S_ISDIR(status.st_mode)) {
        uploads = read_folder(real, left_out, error);
    } else {
        UnpackBudget budget = unpack_budget_for_class(status.st_size);
        uploads = unpack_file(file, &budget, error);
    }
    if (file >= 0) close(file);
    if (!uploads) g_prefix_error(error, "cannot read %s: ", path);
    return uploads;
}

// In a drop box, a student could have swapped a folder for a link since it was listed.
static bool is_as_listed(int file, const Upload *upload)
{
    struct stat status;
    return fstat(file, &status) == 0 && status.st_dev == upload->device && status.st_ino == upload->inode;
}

GBytes *upload_bytes(const Upload *upload, GError **error)
{
    if (upload->unpacked) return g_bytes_ref(upload->unpacked);
    g_autoptr(GBytes) all = NULL;
    int file = open(upload->disk_path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        fail(error, "%s", g_strerror(errno));
    else if (!is_as_listed(file, upload))
        fail(error, "it was replaced while the class was being read");
    else
        all = map_file(file, error);
    if (file >= 0) close(file);
    return all ? g_bytes_new_from_bytes(all, 0, MIN((gint64)g_bytes_get_size(all), wanted_size(upload->path))) : NULL;
}
