-- CreateTable
CREATE TABLE "leafwise_setting" (
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,

    CONSTRAINT "leafwise_setting_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "leafwise_dataset" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "filename" TEXT NOT NULL,
    "uploadFile" TEXT NOT NULL,
    "tableFile" TEXT NOT NULL,
    "reading" TEXT NOT NULL,
    "target" TEXT,
    "task" TEXT,
    "isSample" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "leafwise_dataset_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "leafwise_segment" (
    "id" TEXT NOT NULL,
    "datasetId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "condition" TEXT NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "leafwise_segment_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "leafwise_model" (
    "id" TEXT NOT NULL,
    "datasetId" TEXT,
    "name" TEXT NOT NULL,
    "tableFile" TEXT,
    "modelFile" TEXT NOT NULL,
    "summary" TEXT NOT NULL,
    "version" INTEGER NOT NULL DEFAULT 1,
    "step" INTEGER NOT NULL DEFAULT 0,
    "firstStep" INTEGER NOT NULL DEFAULT 0,
    "lastStep" INTEGER NOT NULL DEFAULT 0,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "leafwise_model_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "leafwise_revision" (
    "modelId" TEXT NOT NULL,
    "step" INTEGER NOT NULL,
    "modelFile" TEXT NOT NULL,
    "summary" TEXT NOT NULL,

    CONSTRAINT "leafwise_revision_pkey" PRIMARY KEY ("modelId","step")
);

-- CreateTable
CREATE TABLE "leafwise_job" (
    "id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "datasetId" TEXT,
    "modelId" TEXT,
    "request" TEXT NOT NULL,
    "failure" TEXT,
    "inputFile" TEXT,
    "testFile" TEXT,
    "testDatasetId" TEXT,
    "outputFile" TEXT,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "startedAt" TIMESTAMP(3),
    "finishedAt" TIMESTAMP(3),

    CONSTRAINT "leafwise_job_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "leafwise_job_result" (
    "jobId" TEXT NOT NULL,
    "value" TEXT NOT NULL,

    CONSTRAINT "leafwise_job_result_pkey" PRIMARY KEY ("jobId")
);

-- CreateIndex
CREATE UNIQUE INDEX "leafwise_dataset_name_key" ON "leafwise_dataset"("name");

-- CreateIndex
CREATE UNIQUE INDEX "leafwise_segment_datasetId_name_key" ON "leafwise_segment"("datasetId", "name");

-- CreateIndex
CREATE INDEX "leafwise_model_datasetId_idx" ON "leafwise_model"("datasetId");

-- CreateIndex
CREATE INDEX "leafwise_job_datasetId_idx" ON "leafwise_job"("datasetId");

-- AddForeignKey
ALTER TABLE "leafwise_segment" ADD CONSTRAINT "leafwise_segment_datasetId_fkey" FOREIGN KEY ("datasetId") REFERENCES "leafwise_dataset"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "leafwise_model" ADD CONSTRAINT "leafwise_model_datasetId_fkey" FOREIGN KEY ("datasetId") REFERENCES "leafwise_dataset"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "leafwise_revision" ADD CONSTRAINT "leafwise_revision_modelId_fkey" FOREIGN KEY ("modelId") REFERENCES "leafwise_model"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "leafwise_job" ADD CONSTRAINT "leafwise_job_datasetId_fkey" FOREIGN KEY ("datasetId") REFERENCES "leafwise_dataset"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "leafwise_job_result" ADD CONSTRAINT "leafwise_job_result_jobId_fkey" FOREIGN KEY ("jobId") REFERENCES "leafwise_job"("id") ON DELETE CASCADE ON UPDATE CASCADE;
