export interface ScheduleOptions {}
