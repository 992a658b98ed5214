-- AlterTable
ALTER TABLE "leafwise_dataset" ADD COLUMN "weight" TEXT;
ALTER TABLE "leafwise_dataset" ADD COLUMN "weightType" TEXT;
