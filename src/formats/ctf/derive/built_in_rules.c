/* The span rules that apply with no rule file. What rules cannot express is in facts.c. */
#include "formats/ctf/derive/rules.h"

#define JSON(...) #__VA_ARGS__

/* clang-format off */
const char td_ctf_specific_rules[] = JSON({"version": 1, "spans": [
  {"name": "gc", "begin": "whippet:mutator_cause_gc", "end": "whippet:restarting_mutators"},
  {"name": "stop-the-world", "begin": "whippet:requesting_stop", "end": "whippet:mutators_stopped"},
  {"name": "trace", "begin": "whippet:prepare_gc", "end": "whippet:restarting_mutators"},
  {"name": "mutator-stopped", "begin": "whippet:mutator_stopping", "end": "whippet:mutator_restarted"},
  {"name": "trace-roots", "begin": "whippet:trace_roots_begin", "end": "whippet:trace_roots_end"},
  {"name": "trace-worker", "begin": "whippet:trace_worker_begin", "end": "whippet:trace_worker_end"},
  {"name": "trace-objects", "begin": "whippet:trace_objects_begin", "end": "whippet:trace_objects_end"},
  {"name": "trace-check-termination", "begin": "whippet:trace_check_termination_begin",
   "end": "whippet:trace_check_termination_end"},

  {"name": "{*}", "nests": false, "begin": ["syscall_entry_*", "compat_syscall_entry_*"],
   "end": ["syscall_exit_*", "compat_syscall_exit_*", "exit_syscall"]},
  {"name": "{*}", "nests": false, "begin": ["sys_*", "compat_sys_*"], "end": "exit_syscall"},
  {"name": "{*}", "nests": false, "begin": "syscalls:sys_enter_*", "end": "syscalls:sys_exit_*"},
  {"name": "syscall {id}", "nests": false, "begin": "raw_syscalls:sys_enter", "end": "raw_syscalls:sys_exit"},
  {"name": "irq {irq} {name}", "within": "cpu", "nests": false, "match": "irq",
   "begin": ["irq_handler_entry", "irq:irq_handler_entry"], "end": ["irq_handler_exit", "irq:irq_handler_exit"]},
  {"name": "softirq {vec:softirq}", "within": "cpu", "nests": false,
   "begin": ["irq_softirq_entry", "softirq_entry", "irq:softirq_entry"],
   "end": ["irq_softirq_exit", "softirq_exit", "irq:softirq_exit"]},
  {"name": "irq {*}", "within": "cpu", "nests": false, "begin": ["x86_irq_vectors_*_entry", "irq_vectors:*_entry"],
   "end": ["x86_irq_vectors_*_exit", "irq_vectors:*_exit"]},
  {"name": "hrtimer", "within": "cpu", "match": "hrtimer", "begin": "*hrtimer_expire_entry",
   "end": "*hrtimer_expire_exit"},

  {"name": "{addr:symbol}", "match": "addr", "begin": "lttng_ust_cyg_profile:func_entry",
   "end": "lttng_ust_cyg_profile:func_exit"},
  {"name": "{addr:symbol}", "begin": "lttng_ust_cyg_profile_fast:func_entry",
   "end": "lttng_ust_cyg_profile_fast:func_exit"},
  {"name": "wait for mutex {mutex:hex}", "category": "lock", "match": "mutex",
   "begin": "lttng_ust_pthread:pthread_mutex_lock_req", "end": "lttng_ust_pthread:pthread_mutex_lock_acq"},
  {"name": "hold mutex {mutex:hex}", "category": "lock", "match": "mutex", "async": true,
   "begin": "lttng_ust_pthread:pthread_mutex_lock_acq", "end": "lttng_ust_pthread:pthread_mutex_unlock"},

  {"name": "isr", "within": "cpu", "begin": "isr_enter", "end": ["isr_exit", "isr_exit_to_scheduler"]},

  {"name": "{callback:symbol}", "nests": false, "match": "callback", "begin": "ros2:callback_start",
   "end": "ros2:callback_end"},
  {"name": "executor: {*}", "begin": "ros2:rclcpp_executor_*",
   "end": ["ros2:rclcpp_executor_wait_for_work", "ros2:rclcpp_executor_get_next_ready",
           "ros2:rclcpp_executor_execute"]}
]});

const char td_ctf_conventions[] = JSON({"version": 1, "spans": [
  {"name": "{*}", "begin": ["*_begin", "*_start"], "end": "*_end"},
  {"name": "{*}", "begin": ["*_entry", "*_enter"], "end": "*_exit"},
  {"name": "{*}", "begin": "*.begin", "end": "*.end"},
  {"name": "{*}", "begin": "*", "end": "*__return"}
]});
/* clang-format on */
