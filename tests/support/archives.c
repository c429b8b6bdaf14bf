#include "support/archives.h"

#include <archive.h>
#include <archive_entry.h>

static la_ssize_t append_bytes(G_GNUC_UNUSED struct archive *archive, void *all, const void *bytes, size_t size)
{
    g_byte_array_append(all, bytes, size);
    return (la_ssize_t)size;
}

static void add_entry(struct archive *archive, const ArchiveEntry *entry)
{
    static const char zeros[1 << 16];
    gsize size = entry->text ? strlen(entry->text) : 0;
    const void *bytes = entry->bytes ? g_bytes_get_data(entry->bytes, &size) : entry->text;
    struct archive_entry *header = archive_entry_new();
    archive_entry_set_pathname(header, entry->name);
    archive_entry_set_mode(header, 0755 | (entry->link_to ? AE_IFLNK : (bytes || entry->zeros ? AE_IFREG : AE_IFDIR)));
    archive_entry_set_symlink(header, entry->link_to);
    archive_entry_set_size(header, (la_int64_t)(size + entry->zeros));
    archive_write_header(archive, header);
    archive_entry_free(header);
    if (size) archive_write_data(archive, bytes, size);
    for (size_t done = 0; done < entry->zeros; done += sizeof zeros)
        archive_write_data(archive, zeros, MIN(sizeof zeros, entry->zeros - done));
}

GBytes *archive_of(const char *name, const ArchiveEntry *entries)
{
    GByteArray *all = g_byte_array_new();
    struct archive *archive = archive_write_new();
    if (g_str_has_suffix(name, ".zip")) {
        archive_write_set_format_zip(archive);
    } else {
        archive_write_set_format_gnutar(archive);
        archive_write_add_filter_gzip(archive);
    }
    archive_write_set_options(archive, "compression-level=1");
    archive_write_set_bytes_in_last_block(archive, 1);
    archive_write_open(archive, all, NULL, append_bytes, NULL);
    for (const ArchiveEntry *entry = entries; entry->name; entry++) add_entry(archive, entry);
    archive_write_free(archive);
    return g_byte_array_free_to_bytes(all);
}
