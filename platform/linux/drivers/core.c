// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/* The module, the choice of how to wait, and its attributes in sysfs. */

#include <linux/device.h>
#include <linux/module.h>
#include <linux/sysfs.h>
#include <linux/timekeeping.h>

#include "core.h"

#define DEFAULT_POLL_LIMIT_US 50

static bool allow_sink;
module_param(allow_sink, bool, 0444);
MODULE_PARM_DESC(allow_sink, "Allow the sink measurement, in which all results are wrong");

static const char *const wait_names[] = {
	[SIGMOTE_WAIT_ADAPTIVE] = "adaptive",
	[SIGMOTE_WAIT_INTERRUPT] = "interrupt",
	[SIGMOTE_WAIT_POLL] = "poll",
};

bool sigmote_should_poll(const struct sigmote_core *core,
			 const struct sigmote_pace *pace, u32 units)
{
	enum sigmote_wait wait = READ_ONCE(core->wait);

	if (wait != SIGMOTE_WAIT_ADAPTIVE)
		return wait == SIGMOTE_WAIT_POLL;
	return (u64)READ_ONCE(pace->unit_ns) * units <
	       (u64)READ_ONCE(core->poll_limit_us) * NSEC_PER_USEC;
}

/* The hardware keeps its pace, so a slower sample only shows a busy CPU. */
void sigmote_pace_learn(struct sigmote_pace *pace, u32 units, u64 started_ns)
{
	u32 taken = min_t(u64, ktime_get_ns() - started_ns, U32_MAX);
	u32 known = READ_ONCE(pace->unit_ns);

	if (!known || taken / units < known)
		WRITE_ONCE(pace->unit_ns, max(taken / units, 1U));
}

static struct sigmote_core *core_of(struct device *dev)
{
	return container_of(dev_get_drvdata(dev), struct sigmote_core, misc);
}

static ssize_t wait_show(struct device *dev, struct device_attribute *attr,
			 char *buf)
{
	return sysfs_emit(buf, "%s\n", wait_names[core_of(dev)->wait]);
}

static ssize_t wait_store(struct device *dev, struct device_attribute *attr,
			  const char *buf, size_t count)
{
	int wait = sysfs_match_string(wait_names, buf);

	if (wait < 0)
		return wait;
	WRITE_ONCE(core_of(dev)->wait, wait);
	return count;
}
static DEVICE_ATTR_RW(wait);

static ssize_t poll_limit_us_show(struct device *dev,
				  struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", core_of(dev)->poll_limit_us);
}

static ssize_t poll_limit_us_store(struct device *dev,
				   struct device_attribute *attr,
				   const char *buf, size_t count)
{
	return kstrtou32(buf, 10, &core_of(dev)->poll_limit_us) ?: count;
}
static DEVICE_ATTR_RW(poll_limit_us);

static ssize_t sink_show(struct device *dev, struct device_attribute *attr,
			 char *buf)
{
	return sysfs_emit(buf, "%d\n", core_of(dev)->sink);
}

static ssize_t sink_store(struct device *dev, struct device_attribute *attr,
			  const char *buf, size_t count)
{
	if (!allow_sink)
		return -EPERM;
	return kstrtobool(buf, &core_of(dev)->sink) ?: count;
}
static DEVICE_ATTR_RW(sink);

static struct attribute *sigmote_attrs[] = {
	&dev_attr_wait.attr,
	&dev_attr_poll_limit_us.attr,
	&dev_attr_sink.attr,
	NULL
};
ATTRIBUTE_GROUPS(sigmote);

int sigmote_core_init(struct sigmote_core *core, struct platform_device *pdev)
{
	core->dev = &pdev->dev;
	core->poll_limit_us = DEFAULT_POLL_LIMIT_US;
	core->regs = devm_platform_ioremap_resource(pdev, 0);
	return PTR_ERR_OR_ZERO(core->regs);
}

static void unpublish(void *misc)
{
	misc_deregister(misc);
}

int sigmote_core_publish(struct sigmote_core *core, const char *kind,
			 int number, const struct file_operations *fops)
{
	snprintf(core->name, sizeof(core->name), "sigmote-%s%d", kind, number);
	core->misc.minor = MISC_DYNAMIC_MINOR;
	core->misc.name = core->name;
	core->misc.fops = fops;
	core->misc.parent = core->dev;
	core->misc.groups = sigmote_groups;
	return misc_register(&core->misc) ?:
	       devm_add_action_or_reset(core->dev, unpublish, &core->misc);
}

static struct platform_driver *const drivers[] = {
	&sigmote_tile_driver,
	&sigmote_block_driver,
};

static int __init sigmote_init(void)
{
	return platform_register_drivers(drivers, ARRAY_SIZE(drivers));
}
module_init(sigmote_init);

static void __exit sigmote_exit(void)
{
	platform_unregister_drivers(drivers, ARRAY_SIZE(drivers));
}
module_exit(sigmote_exit);

/* By hand: Debian's modpost misreads a 32-bit MODULE_DEVICE_TABLE on a 64-bit host. */
MODULE_ALIAS("of:N*T*Csigmote,tile*");
MODULE_ALIAS("of:N*T*Csigmote,block-accelerator*");
MODULE_DESCRIPTION("sigmote crypto tile and block accelerators");
MODULE_LICENSE("GPL");
