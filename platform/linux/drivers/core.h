/* SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0 */
/* What the two drivers share: how to wait, and the character device. */
#ifndef SIGMOTE_CORE_H
#define SIGMOTE_CORE_H

#include <linux/miscdevice.h>
#include <linux/platform_device.h>
#include <linux/types.h>

#if __has_include("linux/unaligned.h")
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

enum sigmote_wait {
	SIGMOTE_WAIT_ADAPTIVE,
	SIGMOTE_WAIT_INTERRUPT,
	SIGMOTE_WAIT_POLL,
};

struct sigmote_core {
	struct device *dev;
	void __iomem *regs;
	struct miscdevice misc;
	char name[24];
	enum sigmote_wait wait;
	/* Adaptive waiting polls for jobs that should end sooner than this. */
	u32 poll_limit_us;
	/* Leonardi's "sink": all of the driver's work, and none of its I/O. */
	bool sink;
};

/* The least time that one unit of some kind of work has taken; 0 at first. */
struct sigmote_pace {
	u32 unit_ns;
};

bool sigmote_should_poll(const struct sigmote_core *core,
			 const struct sigmote_pace *pace, u32 units);
void sigmote_pace_learn(struct sigmote_pace *pace, u32 units, u64 started_ns);

int sigmote_core_init(struct sigmote_core *core, struct platform_device *pdev);
int sigmote_core_publish(struct sigmote_core *core, const char *kind,
			 int number, const struct file_operations *fops);

extern struct platform_driver sigmote_block_driver;
extern struct platform_driver sigmote_tile_driver;

#endif
