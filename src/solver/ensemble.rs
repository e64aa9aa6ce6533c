//! Runs one model, or several that touch, through a run of substeps.

use fearless_simd::dispatch;
use parking_lot::Mutex;

use super::block::{Block, Scratch, Substep};
use super::contacts::ContactBlock;
use super::schedule::{Claim, Plan, Schedule};
use super::touches::{TouchBlock, Touches};
use super::{Particle, Run, Solver};
use crate::context::Context;

/// Rounds of projection onto the limits, in a substep and in a pass after the last.
const ROUNDS: u32 = 2;
const FINAL_ROUNDS: u32 = 4;
/// Those passes go in bouts, until the limits hold or so many bouts have not gained this share, as when they cannot.
const BOUT: u32 = 4;
const MAX_BOUTS: u32 = 200;
/// Without touches and with them, which are the usual cause.
const PATIENCE: [u32; 2] = [24, 3];
const LEAST_GAIN: f32 = 0.03;

/// All have the same substeps.
pub(crate) struct Member<'a> {
    pub solver: &'a mut Solver,
    pub particles: &'a mut [Particle],
    pub run: Run<'a>,
}

/// Models that are run together. Their particles are numbered in a row.
pub(crate) struct Ensemble {
    /// None for one model, which has its own.
    schedule: Option<Schedule>,
    particles: Vec<Particle>,
}

enum Job<'a> {
    Block(&'a Mutex<Block>, &'a Run<'a>),
    Limits(&'a Mutex<Block>),
    Contacts(ContactBlock),
    Touches(Mutex<TouchBlock>),
}

struct Work<'a> {
    context: &'a Context,
    plan: Plan<'a>,
    jobs: Vec<Job<'a>>,
}

impl Ensemble {
    pub fn new(solvers: &[&Solver]) -> Self {
        let schedules: Vec<_> = solvers.iter().map(|solver| &solver.schedule).collect();
        Self { schedule: (solvers.len() > 1).then(|| Schedule::joined(&schedules)), particles: Vec::new() }
    }

    /// `is_last` says that the run ends a step, after which the limits have to hold.
    pub fn advance(&mut self, context: &Context, members: &mut [Member], touches: &mut Touches, is_last: bool) {
        members.iter_mut().for_each(|member| member.solver.start(context, member.particles, &member.run));
        let (mut models, mut own): (Vec<_>, Vec<_>) =
            members.iter_mut().map(|member| ((&*member.solver, &member.run), &mut *member.particles)).unzip();
        match &self.schedule {
            None => run(context, &models[0].0.schedule, &models, own[0], touches, is_last),
            Some(schedule) => {
                self.particles.clear();
                own.iter().for_each(|particles| self.particles.extend_from_slice(particles));
                run(context, schedule, &models, &mut self.particles, touches, is_last);
                own.iter_mut().flat_map(|own| own.iter_mut()).zip(&self.particles).for_each(|(own, all)| *own = *all);
            }
        }
        for ((solver, _), particles) in models.drain(..).zip(own) {
            particles.iter_mut().zip(&solver.origins).for_each(|(particle, &origin)| particle.displace(origin));
        }
    }
}

fn run(
    context: &Context,
    schedule: &Schedule,
    models: &[(&Solver, &Run)],
    particles: &mut [Particle],
    touches: &mut Touches,
    is_last: bool,
) {
    let (mut jobs, mut further, mut first) = (Vec::new(), Vec::new(), 0);
    for (solver, run) in models {
        jobs.extend(solver.blocks.iter().map(|block| Job::Block(block, run)));
        jobs.extend(solver.woven.iter().map(|&block| Job::Limits(&solver.blocks[block])));
    }
    for (solver, run) in models {
        let (blocks, lists) = ContactBlock::sort(run, &particles[first..], |particle| solver.schedule.home(particle));
        jobs.extend(blocks.into_iter().map(Job::Contacts));
        further.extend(lists.into_iter().map(|own| own.into_iter().map(|node| node + first as u32).collect()));
        first += solver.origins.len();
    }
    let run = models[0].1;
    let (blocks, lists) =
        TouchBlock::sort(touches, particles.len(), run.dt_squared(), |particle| schedule.home(particle));
    jobs.extend(blocks.into_iter().map(|block| Job::Touches(Mutex::new(block))));
    further.extend(lists);

    let work = Work { context, plan: schedule.followed_by(&further), jobs };
    work.plan.run(context, particles, run.substeps, Scratch::new, |scratch, job, index, particles| {
        work.substep(&work.jobs[job], index, run.substeps, particles, scratch);
    });
    if is_last && models.iter().any(|(solver, _)| !solver.woven.is_empty()) {
        work.enforce_limits(particles);
    }
    for job in &work.jobs {
        if let Job::Touches(block) = job {
            block.lock().finish(touches, particles);
        }
    }
}

impl Work<'_> {
    fn substep(&self, job: &Job, index: u32, substeps: u32, particles: Claim, scratch: &mut Scratch) {
        let time = (index + 1) as f32 / substeps as f32;
        match job {
            Job::Block(block, run) => {
                let substep = Substep { fall: run.gravity * run.dt * run.dt, crush: run.crush, time, index };
                let block = &mut *block.lock();
                dispatch!(self.context.level, simd => block.run(simd, &substep, particles, scratch));
            }
            Job::Limits(block) => self.limit(&mut block.lock(), ROUNDS, Some(time), particles, scratch),
            Job::Contacts(block) => block.run(time, particles),
            Job::Touches(block) => {
                let block = &mut *block.lock();
                dispatch!(self.context.level, simd => block.run(simd, time, particles, scratch));
            }
        }
    }

    fn limit(&self, block: &mut Block, rounds: u32, time: Option<f32>, mut particles: Claim, scratch: &mut Scratch) {
        let weave = block.weave.as_mut().expect("only blocks with cloth have a second turn");
        dispatch!(self.context.level, simd => weave.limit(simd, rounds, time, &mut particles, scratch));
    }

    /// Takes out what the substeps have left of the excess over the limits, and changes no velocity.
    fn enforce_limits(&self, particles: &mut [Particle]) {
        let blocks = self.jobs.iter().filter_map(|job| if let Job::Limits(block) = job { Some(*block) } else { None });
        let excess = || {
            blocks.clone().filter_map(|block| Some((block.lock().weave.as_ref()?.excess - 1.0).max(0.0))).sum::<f32>()
        };
        let has_touches = self.jobs.iter().any(|job| matches!(job, Job::Touches(_)));
        let (mut least, mut gained) = (f32::MAX, 0);
        let strides: Vec<_> = particles.iter().map(Particle::stride).collect();
        // The first only measures. Tethers take no part, since their reach is only close to that of the segments.
        for bout in 0..MAX_BOUTS {
            self.plan.run(
                self.context,
                particles,
                if bout == 0 { 1 } else { BOUT },
                Scratch::new,
                |scratch, job, _, particles| match &self.jobs[job] {
                    Job::Limits(block) => {
                        let block = &mut *block.lock();
                        block.weave.iter_mut().for_each(|weave| weave.watch_all());
                        self.limit(block, if bout == 0 { 0 } else { FINAL_ROUNDS }, None, particles, scratch);
                    }
                    job @ Job::Touches(_) if bout > 0 => self.substep(job, 0, 1, particles, scratch),
                    _ => {}
                },
            );
            let now = excess();
            if bout > 0 && now < least * (1.0 - LEAST_GAIN) {
                (least, gained) = (now, bout);
            }
            if now == 0.0 || bout >= gained + PATIENCE[usize::from(has_touches)] {
                break;
            }
        }
        particles.iter_mut().zip(strides).for_each(|(particle, stride)| particle.set_stride(stride));
    }
}
