// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns the user's words into a finished profile. */
#include <linux/fs.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "driver.h"

/* Reads one byte past @limit, so that the parser can refuse the size. */
static char *read_open_file(struct file *file, size_t limit, size_t *size)
{
	size_t wanted = min_t(u64, i_size_read(file_inode(file)), limit + 1);
	loff_t offset = 0;
	ssize_t count = 1;
	char *data;

	if (!S_ISREG(file_inode(file)->i_mode))
		return ERR_PTR(-EINVAL);
	data = kvmalloc(wanted + 1, GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	if (!data)
		return ERR_PTR(-ENOMEM);
	while (count > 0 && offset < wanted)
		count = kernel_read(file, data + offset, wanted - offset, &offset);
	*size = offset;
	if (count >= 0)
		return data;
	kvfree(data);
	return ERR_PTR(count);
}

static char *read_file(const char *path, size_t limit, size_t *size, struct ssd_error *error)
{
	struct file *file = filp_open(path, O_RDONLY | O_NONBLOCK | O_LARGEFILE, 0);
	char *data = IS_ERR(file) ? ERR_CAST(file) : read_open_file(file, limit, size);

	if (!IS_ERR(file))
		filp_close(file, NULL);
	if (!IS_ERR(data))
		return data;
	snprintf(error->text, sizeof(error->text), "%s: cannot be read as a file: %pe", path, data);
	return NULL;
}

/* A profile, its bases, and the one too many that shows a cycle. */
struct texts {
	struct ssd_text read[SSD_BASES_MAX + 2];
	size_t count;
};

static bool read_profile(void *context, const char *from, const char *path, struct ssd_text *text,
			 struct ssd_error *error)
{
	int folder_length = *path == '/' ? 0 : kbasename(from) - from;
	struct texts *texts = context;

	text->name = kasprintf(GFP_KERNEL, "%.*s%s", folder_length, from, path);
	if (!text->name)
		return ssdemu_error(error, false, "%s: no memory to read it", path);
	text->data = read_file(text->name, SSD_PROFILE_MAX_BYTES, &text->size, error);
	texts->read[texts->count++] = *text;
	return text->data;
}

struct ssd_profile *ssdemu_load_profile(const struct ssdemu_config *config, struct ssd_error *error)
{
	struct ssd_profile *profile;
	struct texts texts = {};
	bool good;

	if (!config->model)
		return ERR_PTR(ssdemu_error(error, -EINVAL, "no model is set"));
	profile = kvmalloc(sizeof(*profile), GFP_KERNEL);
	if (!profile)
		return ERR_PTR(-ENOMEM);
	good = ssd_profile_open(profile, config->model, config->overrides,
				&(struct ssd_base_reader){ read_profile, &texts }, error) &&
	       ssd_profile_finish(profile, error);
	while (texts.count--) {
		kfree(texts.read[texts.count].name);
		kvfree(texts.read[texts.count].data);
	}
	if (good)
		return profile;
	kvfree(profile);
	return ERR_PTR(-EINVAL);
}

static int restore_drive(struct ssd_drive *drive, const char *path, struct ssd_error *error)
{
	size_t size;
	char *state = read_file(path, SSD_STATE_MAX_BYTES, &size, error);
	bool restored = state && ssd_drive_restore(drive, state, size, error);

	kvfree(state);
	return restored ? 0 : -EINVAL;
}

/* Brings a new drive to the state that its profile asks for. */
int ssdemu_age_drive(struct ssd_drive *drive, struct ssd_error *error)
{
	const char *path = ssd_drive_settings(drive)->state_file;

	if (*path)
		return restore_drive(drive, path, error);
	while (!ssd_drive_prepare(drive)) {
		if (fatal_signal_pending(current))
			return -EINTR;
		cond_resched();
	}
	return 0;
}
