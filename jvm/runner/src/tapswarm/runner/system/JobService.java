package tapswarm.runner.system;

import android.app.IServiceConnection;
import android.app.job.IJobCallback;
import android.app.job.IJobScheduler;
import android.app.job.IJobService;
import android.app.job.JobInfo;
import android.app.job.JobParameters;
import android.app.job.JobScheduler;
import android.app.job.JobWorkItem;
import android.content.ComponentName;
import android.content.Context;
import android.content.Intent;
import android.content.pm.ParceledListSlice;
import android.os.IBinder;
import android.os.RemoteException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Runs the app's jobs, on a phone that is charging, never idle, and online only if allowed. */
final class JobService extends IJobScheduler.Default {
  private final SystemServer system;
  private final List<Job> jobs = new ArrayList<>();

  private final class Job extends IJobCallback.Default {
    final String namespace;
    final JobInfo info;
    final Deque<JobWorkItem> work = new ArrayDeque<>();

    /** Null unless the job is running. */
    IServiceConnection connection;

    int unfinishedWork;

    Job(String namespace, JobInfo info) {
      this.namespace = namespace;
      this.info = Ipc.copy(info, JobInfo.CREATOR);
    }

    void startAfter(long delayMillis) {
      system.timers.set(this, delayMillis, this::start);
    }

    private void start() {
      boolean isHeldBack =
          info.isRequireDeviceIdle()
              || info.getTriggerContentUris() != null
              || info.getRequiredNetwork() != null && !system.connectivity.reachesInternet();
      if (isHeldBack) {
        startAfter(JobInfo.DEFAULT_INITIAL_BACKOFF_MILLIS);
        return;
      }
      connection =
          new IServiceConnection.Default() {
            @Override
            public void connected(ComponentName name, IBinder service, boolean isDead)
                throws RemoteException {
              if (service != null) {
                IJobService.Stub.asInterface(service).startJob(parameters());
              }
            }
          };
      Intent intent = new Intent().setComponent(info.getService());
      system.services.bind(intent, null, connection, Context.BIND_AUTO_CREATE);
    }

    private JobParameters parameters() {
      return new JobParameters(
          system.binders.guard(IJobCallback.class, this).asBinder(),
          namespace,
          info.getId(),
          info.getExtras(),
          info.getTransientExtras(),
          info.getClipData(),
          info.getClipGrantFlags(),
          /* overrideDeadlineExpired= */ false,
          info.isExpedited(),
          info.isUserInitiated(),
          /* triggeredContentUris= */ null,
          /* triggeredContentAuthorities= */ null,
          system.connectivity.getActiveNetwork());
    }

    void stop() {
      system.timers.cancel(this);
      if (connection != null) {
        system.services.unbind(connection);
        connection = null;
      }
    }

    @Override
    public void acknowledgeStartMessage(int id, boolean goesOn) {
      if (!goesOn) {
        jobFinished(id, false);
      }
    }

    @Override
    public void jobFinished(int id, boolean wantsRetry) {
      stop();
      if (jobs.contains(this) && (wantsRetry || info.isPeriodic())) {
        startAfter(wantsRetry ? info.getInitialBackoffMillis() : info.getIntervalMillis());
      } else {
        jobs.remove(this);
      }
    }

    @Override
    public JobWorkItem dequeueWork(int id) {
      if (!work.isEmpty()) {
        unfinishedWork++;
      } else if (unfinishedWork == 0) {
        jobFinished(id, false);
      }
      return work.poll();
    }

    @Override
    public boolean completeWork(int id, int workId) {
      unfinishedWork--;
      return true;
    }
  }

  JobService(SystemServer system) {
    this.system = system;
  }

  private Optional<Job> find(String namespace, int id) {
    return jobs.stream()
        .filter(job -> Objects.equals(job.namespace, namespace) && job.info.getId() == id)
        .findFirst();
  }

  @Override
  public int schedule(String namespace, JobInfo info) {
    if (system.app.service(info.getService()).isEmpty()) {
      throw new IllegalArgumentException("No such service " + info.getService());
    }
    cancel(namespace, info.getId());
    Job job = new Job(namespace, info);
    jobs.add(job);
    job.startAfter(info.getMinLatencyMillis());
    return JobScheduler.RESULT_SUCCESS;
  }

  @Override
  public int enqueue(String namespace, JobInfo info, JobWorkItem item) {
    if (find(namespace, info.getId()).isEmpty()) {
      schedule(namespace, info);
    }
    find(namespace, info.getId()).orElseThrow().work.add(Ipc.copy(item, JobWorkItem.CREATOR));
    return JobScheduler.RESULT_SUCCESS;
  }

  @Override
  public void cancel(String namespace, int id) {
    Optional<Job> found = find(namespace, id);
    found.ifPresent(Job::stop);
    found.ifPresent(jobs::remove);
  }

  @Override
  public void cancelAll() {
    jobs.forEach(Job::stop);
    jobs.clear();
  }

  @Override
  public void cancelAllInNamespace(String namespace) {
    getAllPendingJobsInNamespace(namespace)
        .getList()
        .forEach(job -> cancel(namespace, job.getId()));
  }

  @Override
  public JobInfo getPendingJob(String namespace, int id) {
    return find(namespace, id).map(job -> Ipc.copy(job.info, JobInfo.CREATOR)).orElse(null);
  }

  @Override
  public ParceledListSlice<JobInfo> getAllPendingJobsInNamespace(String namespace) {
    List<JobInfo> pending = new ArrayList<>();
    for (Job job : jobs) {
      if (Objects.equals(job.namespace, namespace)) {
        pending.add(Ipc.copy(job.info, JobInfo.CREATOR));
      }
    }
    return new ParceledListSlice<>(pending);
  }

  @Override
  public Map<String, ParceledListSlice<JobInfo>> getAllPendingJobs() {
    Map<String, ParceledListSlice<JobInfo>> pending = new HashMap<>();
    jobs.forEach(job -> pending.computeIfAbsent(job.namespace, this::getAllPendingJobsInNamespace));
    return pending;
  }

  /** A job that its process's death cut short runs again. */
  void retryRunning() {
    for (Job job : jobs) {
      if (job.connection != null) {
        job.connection = null;
        job.unfinishedWork = 0;
        job.startAfter(job.info.getInitialBackoffMillis());
      }
    }
  }
}
